package org.ubipri.prisec.client.internal.keys;

import java.util.BitSet;
import java.util.Map;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.ReplayWindow;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * How far a reader had got under the keys that it no longer keeps, so that getting one again lets no replay in. They are
 * known by their fingerprints, since an id can be issued twice.
 */
final class ForgottenKeys {
    private static final int FILTER_INDEX_BITS = 24;
    private static final int FILTER_MASK = (1 << FILTER_INDEX_BITS) - 1;

    private final Map<Long, Trace> traces;

    /** A Bloom filter of the keys whose traces are gone. It takes 2 MiB once there are any. */
    private final BitSet untraced = new BitSet();

    private long highestUntracedId = -1;

    private record Trace(long keyId, long fingerprint, long highestCounter) {}

    ForgottenKeys(int tracesKept) {
        traces = new LruMap<>(tracesKept, this::onUntraced);
    }

    void add(long keyId, long fingerprint, ReplayWindow window) {
        traces.put(fingerprint, new Trace(keyId, fingerprint, window.highest()));
    }

    /** Only retained messages open under a key that may be one whose trace is gone. */
    ReplayWindow windowFor(long keyId, long fingerprint, ChannelKind kind) {
        ReplayWindow window = kind == ChannelKind.COMMANDS ? ReplayWindow.risingOnly() : ReplayWindow.anyOrder();
        Trace trace = traces.remove(fingerprint);
        if (trace != null) {
            window.refuseUpTo(trace.highestCounter());
        } else if (keyId <= highestUntracedId
                && untraced.get(firstBit(fingerprint))
                && untraced.get(secondBit(fingerprint))) {
            window.refuseUpTo(Long.MAX_VALUE);
        }
        return window;
    }

    private void onUntraced(Trace trace) {
        highestUntracedId = Math.max(highestUntracedId, trace.keyId());
        untraced.set(firstBit(trace.fingerprint()));
        untraced.set(secondBit(trace.fingerprint()));
    }

    private static int firstBit(long fingerprint) {
        return (int) fingerprint & FILTER_MASK;
    }

    private static int secondBit(long fingerprint) {
        return (int) (fingerprint >>> FILTER_INDEX_BITS) & FILTER_MASK;
    }
}
