package org.ubipri.prisec.gateway.broker.queues;

/** How much the embedded broker keeps for one device: what it has retained, its subscriptions, and what waits in those. */
public record Quotas(int retainedValues, long retainedBytes, int queuedMessages, long queuedBytes, int subscriptions) {
    public static final Quotas DEFAULT = new Quotas(100_000, 64 << 20, 100_000, 256 << 20, 5000);
}
