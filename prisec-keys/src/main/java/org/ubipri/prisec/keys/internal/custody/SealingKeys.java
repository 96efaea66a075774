package org.ubipri.prisec.keys.internal.custody;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.access.ProofChoice;
import org.ubipri.prisec.keys.internal.custody.GatewayWriteKeys.OwnKey;
import org.ubipri.prisec.keys.internal.custody.GatewayWriteKeys.Use;
import org.ubipri.prisec.keys.internal.lifecycle.KeyIssuer;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.link.CipherPool.MessageKey;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.keys.spi.store.SealedBy;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.KeyUsage;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** Finds keys and counters for what the gateway seals for one device, by its rights in this transaction. */
public final class SealingKeys {
    private final DelegatedTransaction delegated;
    private final KeyTransaction tx;
    private final GatewayWriteKeys own;
    private final String verb;
    private final Map<String, Outcome<Channel>> channels = new HashMap<>();
    private final Map<Use, Outcome<Ready>> checked = new HashMap<>();

    private record Ready(OwnKey own, Key stored, MessageKey key, int ageSeconds) {}

    /** A payload that has its key and counter. Ask for the envelope once, and if possible after the transaction. */
    public record Prepared(Suite suite, Supplier<byte[]> envelope) {}

    /** {@code verb} names the kind of request, such as SEAL or REPORT, for the audit trail. */
    public SealingKeys(DelegatedTransaction delegated, GatewayWriteKeys own, String verb) {
        this.delegated = delegated;
        this.tx = delegated.tx();
        this.own = own;
        this.verb = verb;
    }

    /** Refuses a payload that has crossed the network under a suite that the policy would not give its channel. */
    public void requireStrongEnough(Suite arrivedUnder, String topic) {
        Channel channel = channelOf(topic);
        new Rights(tx.site())
                .obstacleToArriving(verb, arrivedUnder, channel, delegated.device())
                .ifPresent(obstacle -> {
                    throw delegated.refuse(obstacle, channel, what(topic));
                });
    }

    /** Takes a counter now, and leaves the cipher's work for later. */
    public Prepared prepare(String topic, byte[] payload, MessageType type) {
        int bytes = payload.length;
        Channel channel = channelOf(topic);
        if (bytes > tx.limits().payloadBytes()) {
            throw new PrisecException(Reason.TOO_LARGE, tx.limits().describePayload());
        }
        if (type != MessageType.LIVE && !channel.kind().isRetainable()) {
            throw new PrisecException(Reason.NOT_RETAINABLE, Reason.NOT_RETAINABLE.explanation());
        }
        TopicFilter scope = channel.topic().scope(delegated.device().id(), TopicFilter.parse(topic));
        Use use = new Use(delegated.device().id(), scope.toString(), bytes > KeyIssuer.LARGEST_FOR_EVERY_SUITE);
        Ready ready = readyFor(use, channel, scope, topic, bytes);
        long counter = ready.own().takeCounter(bytes);
        return new Prepared(
                ready.key().suite(),
                () -> own.ciphers.seal(ready.key(), type, counter, ready.ageSeconds(), topic, payload));
    }

    private Channel channelOf(String topic) {
        return channels.computeIfAbsent(
                        topic, any -> Outcome.of(() -> delegated.channelFor(Role.WRITER, topic, what(topic))))
                .get();
    }

    /** A longer payload gets a new key if the old one's proof would push it past a listener's frames. */
    private Ready readyFor(Use use, Channel channel, TopicFilter scope, String topic, int bytes) {
        Supplier<Ready> fresh = () -> issue(use, channel, scope, topic, bytes);
        Ready ready = checked.computeIfAbsent(
                        use, any -> Outcome.of(() -> usable(use).orElseGet(fresh)))
                .get();
        Key key = ready.stored();
        ProofChoice choice =
                new ProofChoice(tx.site(), channel, delegated.device(), scope, key.suite(), bytes, SealedBy.GATEWAY);
        if (!choice.isTooLong(key.proof())) {
            return ready;
        }
        Outcome<Ready> shorter = Outcome.of(fresh);
        checked.put(use, shorter);
        return shorter.get();
    }

    private Optional<Ready> usable(Use use) {
        return own.find(use)
                .filter(known -> tx.records().hasKeyCreatedFor(known.createdFor()))
                .flatMap(known -> tx.key(known.keyId())
                        .flatMap(key -> retiredIfDue(key, known))
                        .filter(Key::isActive)
                        .map(key -> new Ready(known, key, MessageKey.of(key, tx.records()), tx.ageOf(key))));
    }

    /** Retires the key once it is spent or a reader has joined. Waiting until that reader asks would lose it a message. */
    private Optional<Key> retiredIfDue(Key key, OwnKey known) {
        if (!known.isSpent() && !precedesAJoin(key)) {
            return Optional.of(key);
        }
        tx.apply(known.isSpent() ? Key.Cause.AGE : Key.Cause.READER_JOINED, key);
        return tx.key(key.id());
    }

    private boolean precedesAJoin(Key key) {
        return key.channel().kind() != ChannelKind.STATE
                && key.id() < tx.records().firstKeyForAllReaders(key.channel().id());
    }

    private Ready issue(Use use, Channel channel, TopicFilter scope, String topic, int bytes) {
        RequestHeader request = own.nextRequest();
        try {
            KeyIssuer.Issued issued =
                    own.issuer.issue(tx, channel, delegated.device(), scope, bytes, SealedBy.GATEWAY, request);
            OwnKey key = new OwnKey(issued.key().id(), request, new KeyUsage());
            own.keep(use, key);
            return new Ready(key, issued.key(), MessageKey.of(issued.key(), issued.secrets()), 0);
        } catch (PrisecException e) {
            throw delegated.refuse(e.reason(), channel, null, what(topic), String.valueOf(e.getMessage()));
        }
    }

    private String what(String topic) {
        return verb + " " + Text.quote(topic);
    }
}
