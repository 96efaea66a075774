package org.ubipri.prisec.keys.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.access.ProofChoice;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.ProofPlan;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeySecrets;
import org.ubipri.prisec.keys.spi.store.SealedBy;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** Creates write keys, for a device or for the gateway to seal with, within each device's limits. Thread-safe. */
public final class KeyIssuer {
    public static final int LARGEST_FOR_EVERY_SUITE = Suite.AES_128_CCM_8.maxPayloadBytes();

    public record Issued(Key key, KeySecrets secrets) {}

    private final DeviceLimits limits;
    private final DeviceRateLimit newKeys;

    public KeyIssuer(DeviceLimits limits) {
        this.limits = limits;
        this.newKeys = new DeviceRateLimit(limits.writesPerSecond(), limits.writeBurst());
    }

    /**
     * For a writer that has the right.
     *
     * @throws PrisecException with NO_SUITE or BUSY
     */
    public Issued issue(
            KeyTransaction tx,
            Channel channel,
            DeviceAccess writer,
            TopicFilter scope,
            int payloadBytes,
            SealedBy sealedBy,
            RequestHeader request) {
        // The gateway's keys serve payloads of any size, so only one that some suites cannot seal has a say in the
        // suite.
        int usualBytes = sealedBy == SealedBy.GATEWAY && payloadBytes <= LARGEST_FOR_EVERY_SUITE ? 0 : payloadBytes;
        Rights.Writing next = new Rights(tx.site()).nextKey(channel, writer, scope, usualBytes, sealedBy);
        Suite suite = next.suite()
                .orElseThrow(() -> new PrisecException(
                        Reason.NO_SUITE, requireNonNull(next.obstacle()).describe()));
        if (!newKeys.tryTakeIn(tx, writer.id())) {
            throw new PrisecException(
                    Reason.BUSY,
                    "over the limit of " + limits.writesPerSecond() + " new keys a second, in bursts of "
                            + limits.writeBurst());
        }
        Store.Transaction records = tx.records();
        // The proof must fit beside the real payload, even where that had no say in the suite.
        ProofPlan plan = usualBytes == payloadBytes
                ? requireNonNull(next.proof())
                : new ProofChoice(tx.site(), channel, writer, scope, suite, payloadBytes, sealedBy)
                        .best()
                        .orElseThrow();
        Proof proof = plan.proof();
        Key key = new Key(
                records.takeKeyId(),
                channel,
                writer.id(),
                scope,
                suite,
                usualBytes,
                proof,
                sealedBy,
                tx.now(),
                tx.ages().now(records),
                Key.State.ACTIVE,
                tx.now() + KeyRules.lifeMillis(channel),
                Key.Cause.AGE);
        KeySecrets secrets = KeySecrets.random(suite, proof);
        records.addKey(key, secrets, request);
        tx.record(Event.about(key, Event.Type.GRANT, "WRITE", tx.actor(), writer.id()));
        tx.apply(Key.Cause.TOO_MANY_KEYS, records.excessKeysOf(writer.id(), limits.activeKeys()));
        return new Issued(key, secrets);
    }
}
