package org.ubipri.prisec.client.internal.keys;

import java.util.Map;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.ReplayWindow;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Records the counters of a reader's messages. One key can cover many topics, and a broker keeps a queue for each
 * filter, so one topic can fall behind the others by more than the key's window. The topic is under the tag, so such a
 * message is still new if its counter is the highest on its own topic.
 */
final class ReceivedCounters {
    private static final int TOPICS_KEPT = 20_000;

    private final Map<Stream, Highest> byTopic =
            new LruMap<>(TOPICS_KEPT, forgotten -> forgotten.window.refuseLateUpTo(forgotten.counter));

    private record Stream(ReplayWindow window, String topic) {}

    private static final class Highest {
        final ReplayWindow window;
        long counter = -1;

        Highest(ReplayWindow window) {
            this.window = window;
        }
    }

    void accept(ReplayWindow window, String topic, long counter) throws BadFrameException {
        Stream stream = new Stream(window, topic);
        Highest highest = byTopic.get(stream);
        if (highest == null) {
            highest = new Highest(window);
            byTopic.put(stream, highest);
        }
        if (!window.isLate(counter)) {
            window.accept(counter);
        } else if (counter <= highest.counter) {
            throw new BadFrameException(Reason.TOO_OLD);
        }
        highest.counter = Math.max(highest.counter, counter);
    }
}
