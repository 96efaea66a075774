package org.ubipri.prisec.keys.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** Creates write keys, for a device or for the gateway to seal with, within each device's limits. Thread-safe. */
public final class KeyIssuer {
    public record Issued(Key key, KeyMaterial material) {}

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
            int usualBytes,
            RequestHeader request) {
        Rights.Writing next = new Rights(tx.site()).nextKey(channel, writer, scope, usualBytes);
        Suite suite = next.suite()
                .orElseThrow(() -> new PrisecException(
                        Reason.NO_SUITE, requireNonNull(next.obstacle()).describe()));
        if (!newKeys.tryTake(writer.id(), tx.now())) {
            throw new PrisecException(
                    Reason.BUSY,
                    "over the limit of " + limits.writesPerSecond() + " new keys a second, in bursts of "
                            + limits.writeBurst());
        }
        Store.Transaction records = tx.records();
        Key key = KeyRules.create(records.nextKeyId(), channel, writer.id(), scope, suite, usualBytes, tx.now());
        KeyMaterial material = KeyMaterial.random(suite.keyBits());
        records.addKey(key, material, request);
        tx.record(Event.about(key, Event.Type.GRANT, "WRITE", tx.actor(), writer.id()));
        tx.apply(Key.Cause.TOO_MANY_KEYS, records.excessKeysOf(writer.id(), limits.activeKeys()));
        return new Issued(key, material);
    }
}
