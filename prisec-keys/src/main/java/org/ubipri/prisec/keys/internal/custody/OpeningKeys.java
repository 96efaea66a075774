package org.ubipri.prisec.keys.internal.custody;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.spi.custody.DelegatedSealing;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.SeenNumbers;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Finds keys for what is opened on one device's behalf, by its rights as they are in this turn. */
public final class OpeningKeys {
    /** Only a command key's holder is told apart by its run, and those are never opened here. */
    private static final long NO_RUN = 0;

    private final DelegatedTransaction acting;
    private final KeyTransaction turn;
    private final Map<String, Outcome<Channel>> channels = new HashMap<>();
    private final Map<Long, Outcome<Ready>> checked = new HashMap<>();

    private record Ready(Key key, MessageCipher cipher) {}

    /** A message whose tag was right. */
    public record Checked(Key key, Envelope envelope, byte[] payload) {
        public DelegatedSealing.Opened record(KeyTransaction turn, String reader) {
            if (turn.key(key.id()).isEmpty()) {
                throw plainly(Reason.UNKNOWN_KEY);
            }
            ReplayRecords records = turn.records().replays();
            Optional<SeenNumbers> news = records.opened(key.id(), reader).adding(envelope.counter());
            news.ifPresent(counters -> records.putOpened(key.id(), reader, counters));
            return new DelegatedSealing.Opened(payload, key.writer(), key.suite(), envelope.retained(), news.isEmpty());
        }
    }

    public OpeningKeys(DelegatedTransaction acting) {
        this.acting = acting;
        this.turn = acting.turn();
    }

    /** Leaves the cipher's work until the store is free again. */
    public Supplier<Checked> prepare(DelegatedSealing.Received message) {
        String topic = message.topic();
        if (message.envelope().length > turn.limits().envelopeBytes()) {
            throw new PrisecException(Reason.TOO_LARGE, turn.limits().describePayload());
        }
        Envelope envelope = parse(message.envelope());
        Channel channel = channels.computeIfAbsent(topic, any -> Outcome.of(() -> channelOf(topic)))
                .get();
        Ready ready = checked.computeIfAbsent(envelope.keyId(), id -> Outcome.of(() -> keyFor(id, channel, topic)))
                .get();
        Key key = ready.key();
        if (!key.scope().matches(topic)) {
            throw plainly(Reason.WRONG_TOPIC);
        }
        if (envelope.retained() && !key.channel().kind().isRetainable()) {
            throw plainly(Reason.NOT_RETAINABLE);
        }
        return () -> {
            try {
                byte[] payload = ready.cipher().open(envelope, topic, MessageCipher.NO_BINDING);
                return new Checked(key, envelope, payload);
            } catch (BadFrameException e) {
                throw plainly(e.reason());
            }
        };
    }

    /** Retires the keys that the device came too late for, as a LISTEN does. */
    public TopicFilter listen(TopicFilter filter) {
        DeviceAccess reader = acting.device();
        Channel refused = null;
        boolean allowed = false;
        for (Channel channel : turn.records().channels()) {
            if (channel.kind() != ChannelKind.COMMANDS
                    && reader.is(Role.READER, channel)
                    && channel.topic().topicsOf(Role.READER, reader.id()).overlaps(filter)) {
                allowed = true;
                turn.keysToCheckOnListening(reader, channel, filter)
                        .forEach(key -> turn.refusalToRead(key, reader, false));
            } else if (channel.topic().filter().overlaps(filter)) {
                refused = channel;
            }
        }
        if (!allowed) {
            throw acting.refuse(
                    refused == null ? Reason.NO_CHANNEL : Reason.DENIED,
                    refused,
                    null,
                    "LISTEN " + Text.quote(filter.toString()),
                    "the device may read no channel of state or events under this filter");
        }
        return filter;
    }

    private Channel channelOf(String topic) {
        Channel channel = acting.channelFor(Role.READER, topic, what(topic));
        refuseCommands(channel, topic);
        return channel;
    }

    private Ready keyFor(long id, Channel channel, String topic) {
        Key key = turn.key(id).orElseThrow(() -> refuse(Reason.UNKNOWN_KEY, channel, id, topic));
        refuseCommands(key.channel(), topic);
        String reader = acting.device().id();
        turn.refusalToRead(key, acting.device(), false).ifPresent(reason -> {
            throw refuse(reason, key.channel(), id, topic);
        });
        if (turn.records().holdingRun(id, reader).isEmpty()) {
            turn.records().addHolder(id, reader, NO_RUN);
            turn.record(Event.about(key, Event.Type.GRANT, "READ", turn.actor(), reader));
        }
        return new Ready(key, turn.newCipher(key));
    }

    private void refuseCommands(Channel channel, String topic) {
        if (channel.kind() == ChannelKind.COMMANDS) {
            throw acting.refuse(
                    Reason.DENIED,
                    channel,
                    null,
                    what(topic),
                    "the gateway opens no commands, since it cannot keep their order; read them with a client");
        }
    }

    private PrisecException refuse(Reason reason, Channel channel, long keyId, String topic) {
        return acting.refuse(reason, channel, keyId, what(topic), reason.explanation());
    }

    private static Envelope parse(byte[] frame) {
        try {
            return Envelope.parse(frame);
        } catch (BadFrameException e) {
            throw plainly(e.reason());
        }
    }

    private static PrisecException plainly(Reason reason) {
        return new PrisecException(reason, "the envelope does not open: " + reason.explanation());
    }

    private static String what(String topic) {
        return "OPEN " + Text.quote(topic);
    }
}
