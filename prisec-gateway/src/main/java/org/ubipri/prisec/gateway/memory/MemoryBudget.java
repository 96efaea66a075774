package org.ubipri.prisec.gateway.memory;

import org.ubipri.prisec.keys.spi.link.HeapPlan;

/**
 * The heap for the copies that large messages need, over all protocols at once. Bytes that move at a peer's pace lie in their own
 * protocol's share of the {@link HeapPlan} and not here, so a slow peer holds up no other protocol.
 *
 * <p>A message takes its protocol's share, then {@code incoming}, then {@code outgoing}, each at most once. It never waits for
 * an earlier one while it holds a later one, so no two messages wait for each other.
 *
 * @param incoming for parsing, checking and sealing a whole body, and for handing it to the broker
 * @param outgoing for the broker's deliveries, and for the gateway's own reading from the broker
 */
public record MemoryBudget(Allowance incoming, Allowance outgoing) {
    public static final MemoryBudget OF_THIS_PROCESS = of(HeapPlan.OF_THIS_PROCESS);

    /** A shorter message costs about as much as its connection, and waits for no other. */
    public static final int LARGE_BYTES = 64 << 10;

    public static MemoryBudget of(HeapPlan plan) {
        return new MemoryBudget(new Allowance(plan.incomingCopyBytes()), new Allowance(plan.outgoingCopyBytes()));
    }
}
