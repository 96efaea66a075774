package org.ubipri.prisec.keys.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** Makes write keys, for a device or on its behalf. */
public final class KeyIssuer {
    public record Minted(Key key, KeyMaterial material) {}

    private final KeyTransaction turn;
    private final WriteQuota quota;

    public KeyIssuer(KeyTransaction turn, WriteQuota quota) {
        this.turn = turn;
        this.quota = quota;
    }

    /**
     * For a writer that has the right.
     *
     * @throws PrisecException with NO_SUITE or BUSY
     */
    public Minted mint(Channel channel, DeviceAccess writer, TopicFilter scope, int usualBytes, RequestHeader request) {
        Rights.Writing next = new Rights(turn).nextKey(channel, writer, scope, usualBytes);
        Suite suite = next.suite()
                .orElseThrow(() -> new PrisecException(
                        Reason.NO_SUITE, requireNonNull(next.obstacle()).describe()));
        if (!quota.tryTake(writer.id(), turn.now())) {
            throw new PrisecException(Reason.BUSY, quota.describeRate());
        }
        Store.Transaction records = turn.records();
        Key key = KeyRules.mint(records.nextKeyId(), channel, writer.id(), scope, suite, usualBytes, turn.now());
        KeyMaterial material = KeyMaterial.random(suite.keyBits());
        records.addKey(key, material, request);
        turn.record(Event.about(key, Event.Type.GRANT, "WRITE", turn.actor(), writer.id()));
        turn.apply(Key.Cause.TOO_MANY_KEYS, records.excessKeysOf(writer.id(), quota.activeKeys()));
        return new Minted(key, material);
    }
}
