package org.ubipri.prisec.gateway.broker;

import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Lets large packets into memory in their order of asking, within one allowance of which a device gets half. Thread-safe. */
final class LargePackets {
    private final long mostBytes;
    private final Set<Ticket> waiting = new LinkedHashSet<>();
    private final Set<Ticket> granted = new LinkedHashSet<>();
    private final Map<String, Long> heldBy = new HashMap<>();
    private long bytes;

    /** One packet's place, in the line or in memory. */
    static final class Ticket {
        private final String device;
        private final int bytes;
        private final Runnable whenGranted;

        /** {@code whenGranted} must not block, nor call back. */
        Ticket(String device, int bytes, Runnable whenGranted) {
            this.device = device;
            this.bytes = bytes;
            this.whenGranted = whenGranted;
        }
    }

    LargePackets(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    synchronized void ask(Ticket ticket) {
        waiting.add(ticket);
        grant();
    }

    /** For a ticket in any state. */
    synchronized void giveBack(Ticket ticket) {
        waiting.remove(ticket);
        if (granted.remove(ticket)) {
            bytes -= ticket.bytes;
            heldBy.computeIfPresent(ticket.device, (same, held) -> held == ticket.bytes ? null : held - ticket.bytes);
        }
        grant();
    }

    /** Whether a packet waits for more than its own device's earlier ones. */
    synchronized boolean keepsOthersWaiting() {
        return waiting.stream().anyMatch(this::isWithinItsShare);
    }

    private boolean isWithinItsShare(Ticket ticket) {
        return heldBy.getOrDefault(ticket.device, 0L) + ticket.bytes <= mostBytes / 2;
    }

    private void grant() {
        for (Iterator<Ticket> line = waiting.iterator(); line.hasNext(); ) {
            Ticket next = line.next();
            if (!isWithinItsShare(next)) {
                continue;
            }
            if (bytes + next.bytes > mostBytes) {
                return;
            }
            line.remove();
            granted.add(next);
            bytes += next.bytes;
            heldBy.merge(next.device, (long) next.bytes, Long::sum);
            next.whenGranted.run();
        }
    }
}
