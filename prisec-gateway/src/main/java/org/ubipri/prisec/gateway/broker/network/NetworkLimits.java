package org.ubipri.prisec.gateway.broker.network;

import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.link.HeapPlan;

/** The limits that all connections of one embedded broker share, so that none of them can take all of its memory. */
public record NetworkLimits(
        DeviceLimits limits,
        ConnectionLimits connections,
        LargePacketBudget largePackets,
        RefusedConnections refusals) {
    public static NetworkLimits of(DeviceLimits limits) {
        RefusedConnections refusals = new RefusedConnections();
        HeapPlan heap = HeapPlan.OF_THIS_PROCESS;
        return new NetworkLimits(
                limits,
                new ConnectionLimits(heap.brokerLogins(), refusals),
                new LargePacketBudget(heap.brokerIntakeBytes()),
                refusals);
    }

    /** The largest envelope, with room for its topic and MQTT 5 properties. */
    public int packetBytes() {
        return limits.envelopeBytes() + 16_384;
    }
}
