package org.ubipri.prisec.keys.internal.custody;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.link.CipherPool;
import org.ubipri.prisec.keys.internal.link.CipherPool.MessageKey;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.keys.spi.store.Position;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.SeenNumbers;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Finds keys for what the gateway opens for one device, by its rights in this transaction. */
public final class OpeningKeys {
    /** Only a command key's holder is told apart by its run, and those are never opened here. */
    private static final long NO_RUN = 0;

    private final DelegatedTransaction delegated;
    private final KeyTransaction tx;
    private final CipherPool ciphers;
    private final Map<String, Outcome<Channel>> channels = new HashMap<>();
    private final Map<Long, Outcome<Ready>> checked = new HashMap<>();

    private record Ready(Key key, MessageKey material) {}

    /** A message whose tag and proof were right. */
    public record Checked(Key key, String topic, Envelope envelope, byte[] payload) {
        /** Uses up its counter for this reader, and returns whether that had been done before. */
        public boolean markOpened(KeyTransaction tx, String reader) {
            if (tx.key(key.id()).isEmpty()) {
                throw doesNotOpen(Reason.UNKNOWN_KEY);
            }
            ReplayRecords records = tx.records().replays();
            if (envelope.isProven() && envelope.retained()) {
                markNewest(tx, reader);
            }
            Optional<SeenNumbers> after = records.opened(key.id(), reader).adding(envelope.counter());
            after.ifPresent(counters -> records.putOpened(key.id(), reader, counters));
            return after.isEmpty();
        }

        /** Refuses a value that is older than one opened before, as a client would, and likewise a will. */
        private void markNewest(KeyTransaction tx, String reader) {
            ReplayRecords records = tx.records().replays();
            long sealedAt = key.ageStart() + Math.min(envelope.seconds(), tx.ageOf(key)) * 1000;
            long toleranceMillis = Envelope.toleranceMillis(key.channel().leaseSeconds() * 1000L);
            ReplayRecords.Newest offered = new ReplayRecords.Newest(Position.of(envelope), sealedAt);
            ReplayRecords.Newest known =
                    records.newestOpened(reader, topic, envelope.type()).orElse(offered);
            boolean older = known.position().keyId() == key.id()
                    ? envelope.counter() < known.position().counter()
                    : sealedAt + toleranceMillis < known.sealedAt();
            if (older) {
                throw doesNotOpen(Reason.TOO_OLD);
            }
            records.putNewestOpened(
                    reader,
                    topic,
                    envelope.type(),
                    new ReplayRecords.Newest(offered.position(), Math.max(sealedAt, known.sealedAt())));
        }
    }

    public OpeningKeys(DelegatedTransaction delegated, CipherPool ciphers) {
        this.ciphers = ciphers;
        this.delegated = delegated;
        this.tx = delegated.tx();
    }

    /** Leaves the cipher's work until the store is free again. */
    public Supplier<Checked> prepare(String topic, byte[] frame) {
        if (frame.length > tx.limits().envelopeBytes()) {
            throw new PrisecException(Reason.TOO_LARGE, tx.limits().describePayload());
        }
        Envelope envelope = parse(frame);
        Channel channel = channels.computeIfAbsent(topic, any -> Outcome.of(() -> channelOf(topic)))
                .get();
        Ready ready = checked.computeIfAbsent(envelope.keyId(), id -> Outcome.of(() -> keyFor(id, channel, topic)))
                .get();
        Key key = ready.key();
        if (!key.scope().matches(topic)) {
            throw doesNotOpen(Reason.WRONG_TOPIC);
        }
        if (envelope.retained() && !key.channel().kind().isRetainable()) {
            throw doesNotOpen(Reason.NOT_RETAINABLE);
        }
        return () -> {
            try {
                byte[] payload = ciphers.open(ready.material(), envelope, topic);
                return new Checked(key, topic, envelope, payload);
            } catch (BadFrameException e) {
                throw doesNotOpen(e.reason());
            }
        };
    }

    /** Retires the keys that the device came too late for, as a LISTEN does. */
    public TopicFilter listen(TopicFilter filter) {
        DeviceAccess reader = delegated.device();
        Channel refused = null;
        boolean allowed = false;
        for (Channel channel : tx.records().channelIndex().overlapping(filter)) {
            if (channel.kind() != ChannelKind.COMMANDS
                    && reader.is(Role.READER, channel)
                    && channel.topic().allOf(Role.READER, reader.id()).overlaps(filter)) {
                allowed = true;
                tx.keysToCheckOnListening(reader, channel, filter).forEach(key -> tx.refusalToRead(key, reader, false));
            } else {
                refused = channel;
            }
        }
        if (!allowed) {
            throw delegated.refuse(
                    refused == null ? Reason.NO_CHANNEL : Reason.DENIED,
                    refused,
                    null,
                    "LISTEN " + Text.quote(filter.toString()),
                    "the device may read no channel of state or events under this filter");
        }
        return filter;
    }

    private Channel channelOf(String topic) {
        Channel channel = delegated.channelFor(Role.READER, topic, what(topic));
        refuseCommands(channel, topic);
        return channel;
    }

    private Ready keyFor(long id, Channel channel, String topic) {
        Key key = tx.key(id).orElseThrow(() -> refuse(Reason.UNKNOWN_KEY, channel, id, topic));
        refuseCommands(key.channel(), topic);
        String reader = delegated.device().id();
        tx.refusalToRead(key, delegated.device(), false).ifPresent(reason -> {
            throw refuse(reason, key.channel(), id, topic);
        });
        if (tx.records().holdingRun(id, reader).isEmpty()) {
            tx.records().addHolder(id, reader, NO_RUN);
            tx.record(Event.about(key, Event.Type.GRANT, "READ", tx.actor(), reader));
        }
        return new Ready(key, MessageKey.of(key, tx.records()));
    }

    private void refuseCommands(Channel channel, String topic) {
        if (channel.kind() == ChannelKind.COMMANDS) {
            throw delegated.refuse(
                    Reason.DENIED,
                    channel,
                    null,
                    what(topic),
                    "the gateway opens no commands, since it cannot keep their order; read them with a client");
        }
    }

    private PrisecException refuse(Reason reason, Channel channel, long keyId, String topic) {
        return delegated.refuse(reason, channel, keyId, what(topic), reason.explanation());
    }

    private static Envelope parse(byte[] frame) {
        try {
            return Envelope.parse(frame);
        } catch (BadFrameException e) {
            throw doesNotOpen(e.reason());
        }
    }

    private static PrisecException doesNotOpen(Reason reason) {
        return new PrisecException(reason, "the envelope does not open: " + reason.explanation());
    }

    private static String what(String topic) {
        return "OPEN " + Text.quote(topic);
    }
}
