package org.ubipri.prisec.gateway.broker.network;

import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Grants memory to large incoming packets in the order of their requests. One device gets at most half. Thread-safe. */
final class LargePacketBudget {
    private final long maxBytes;
    private final Set<Reservation> waiting = new LinkedHashSet<>();
    private final Set<Reservation> granted = new LinkedHashSet<>();
    private final Map<String, Long> heldBy = new HashMap<>();
    private long bytes;

    /** One packet's request for memory, waiting or granted. */
    static final class Reservation {
        private final String device;
        private final int bytes;
        private final Runnable whenGranted;

        /** {@code whenGranted} must not block, nor call back. */
        Reservation(String device, int bytes, Runnable whenGranted) {
            this.device = device;
            this.bytes = bytes;
            this.whenGranted = whenGranted;
        }
    }

    LargePacketBudget(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    synchronized void ask(Reservation reservation) {
        waiting.add(reservation);
        grant();
    }

    /** For a reservation that is waiting or granted. */
    synchronized void giveBack(Reservation reservation) {
        waiting.remove(reservation);
        if (granted.remove(reservation)) {
            bytes -= reservation.bytes;
            heldBy.computeIfPresent(
                    reservation.device, (same, held) -> held == reservation.bytes ? null : held - reservation.bytes);
        }
        grant();
    }

    /** Whether a packet waits for more than its own device's earlier ones. */
    synchronized boolean keepsOthersWaiting() {
        return waiting.stream().anyMatch(this::isWithinItsShare);
    }

    private boolean isWithinItsShare(Reservation reservation) {
        return heldBy.getOrDefault(reservation.device, 0L) + reservation.bytes <= maxBytes / 2;
    }

    private void grant() {
        for (Iterator<Reservation> inOrder = waiting.iterator(); inOrder.hasNext(); ) {
            Reservation next = inOrder.next();
            if (!isWithinItsShare(next)) {
                continue;
            }
            if (bytes + next.bytes > maxBytes) {
                return;
            }
            inOrder.remove();
            granted.add(next);
            bytes += next.bytes;
            heldBy.merge(next.device, (long) next.bytes, Long::sum);
            next.whenGranted.run();
        }
    }
}
