package org.ubipri.prisec.keys.internal.custody;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.custody.GatewayWriteKeys.Own;
import org.ubipri.prisec.keys.internal.custody.GatewayWriteKeys.Use;
import org.ubipri.prisec.keys.internal.lifecycle.KeyIssuer;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.WriteQuota;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.custody.DelegatedSealing;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** Finds keys and counters for what is sealed on one device's behalf, by its rights as they are in this turn. */
public final class SealingKeys {
    private static final int LARGEST_FOR_EVERY_SUITE = Suite.AES_128_CCM_8.maxPayloadBytes();

    private final DelegatedTransaction acting;
    private final KeyTransaction turn;
    private final WriteQuota quota;
    private final GatewayWriteKeys own;
    private final String verb;
    private final Map<String, Outcome<Channel>> channels = new HashMap<>();
    private final Map<Use, Outcome<Ready>> checked = new HashMap<>();

    private record Ready(Own own, Suite suite, MessageCipher cipher) {}

    /** {@code verb} names the way in, for the audit trail. */
    public SealingKeys(DelegatedTransaction acting, WriteQuota quota, GatewayWriteKeys own, String verb) {
        this.acting = acting;
        this.turn = acting.turn();
        this.quota = quota;
        this.own = own;
        this.verb = verb;
    }

    /** Refuses a payload that has crossed the network under a suite that the policy would not give its channel. */
    public void requireStrongEnough(Suite arrivedUnder, String topic) {
        Channel channel = channelOf(topic);
        new Rights(turn)
                .obstacleToArriving(verb, arrivedUnder, channel, acting.device())
                .ifPresent(obstacle -> {
                    throw acting.refuse(obstacle, channel, what(topic));
                });
    }

    /** Takes a counter now, and leaves the cipher's work until the store is free again. Call the result once. */
    public Supplier<DelegatedSealing.Sealed> prepare(DelegatedSealing.Clear message) {
        String topic = message.topic();
        int bytes = message.payload().length;
        Channel channel = channelOf(topic);
        if (bytes > turn.limits().payloadBytes()) {
            throw new PrisecException(Reason.TOO_LARGE, turn.limits().describePayload());
        }
        if (message.retained() && !channel.kind().isRetainable()) {
            throw new PrisecException(Reason.NOT_RETAINABLE, Reason.NOT_RETAINABLE.explanation());
        }
        TopicFilter scope = channel.topic().scope(acting.device().id(), TopicFilter.parse(topic));
        Use use = new Use(acting.device().id(), scope.toString(), bytes > LARGEST_FOR_EVERY_SUITE);
        Ready key = checked.computeIfAbsent(
                        use, any -> Outcome.of(() -> usable(use).orElseGet(() -> mint(use, channel, scope, message))))
                .get();
        long counter = key.own().takeCounter(bytes);
        return () -> new DelegatedSealing.Sealed(
                key.cipher().seal(counter, message.retained(), topic, MessageCipher.NO_BINDING, message.payload()),
                key.suite());
    }

    private Channel channelOf(String topic) {
        return channels.computeIfAbsent(
                        topic, any -> Outcome.of(() -> acting.channelFor(Role.WRITER, topic, what(topic))))
                .get();
    }

    private Optional<Ready> usable(Use use) {
        return own.find(use)
                .filter(known -> turn.records().hasKeyCreatedFor(known.createdFor))
                .flatMap(known -> turn.key(known.keyId)
                        .flatMap(key -> afterOwnRules(key, known))
                        .filter(Key::isActive)
                        .map(key -> ready(known, key, turn.records().materialOf(key))));
    }

    /** Moving on when a reader joins, and not only when it asks, spares it the loss of its first message. */
    private Optional<Key> afterOwnRules(Key key, Own known) {
        if (!known.isSpent() && !precedesAJoin(key)) {
            return Optional.of(key);
        }
        turn.apply(known.isSpent() ? Key.Cause.AGE : Key.Cause.READER_JOINED, key);
        return turn.key(key.id());
    }

    private boolean precedesAJoin(Key key) {
        return key.channel().kind() != ChannelKind.STATE
                && key.id() < turn.records().firstKeyForAllReaders(key.channel().id());
    }

    private Ready mint(Use use, Channel channel, TopicFilter scope, DelegatedSealing.Clear first) {
        RequestHeader request = own.nextRequest();
        try {
            KeyIssuer.Minted minted = new KeyIssuer(turn, quota)
                    .mint(channel, acting.device(), scope, use.large() ? first.payload().length : 0, request);
            Own key = new Own(minted.key().id(), request);
            own.keep(use, key);
            return ready(key, minted.key(), minted.material());
        } catch (PrisecException e) {
            throw acting.refuse(e.reason(), channel, null, what(first.topic()), String.valueOf(e.getMessage()));
        }
    }

    private static Ready ready(Own own, Key key, KeyMaterial material) {
        return new Ready(own, key.suite(), new MessageCipher(key.id(), key.suite(), material));
    }

    private String what(String topic) {
        return verb + " " + Text.quote(topic);
    }
}
