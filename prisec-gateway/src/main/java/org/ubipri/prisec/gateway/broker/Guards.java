package org.ubipri.prisec.gateway.broker;

import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.link.HeapPlan;

/** What the connections of one embedded broker share, so that none of them can take all of its memory. */
record Guards(DeviceLimits limits, ConnectionLimits lobby, LargePackets largePackets, RefusedConnections refusals) {
    static Guards of(DeviceLimits limits) {
        RefusedConnections refusals = new RefusedConnections();
        HeapPlan heap = HeapPlan.OF_THIS_PROCESS;
        return new Guards(
                limits,
                new ConnectionLimits(heap.brokerLogins(), refusals),
                new LargePackets(heap.brokerIntakeBytes()),
                refusals);
    }

    /** The largest envelope, with room for its topic and MQTT 5 properties. */
    int packetBytes() {
        return limits.envelopeBytes() + 16_384;
    }
}
