package org.ubipri.prisec.gateway.broker;

import org.ubipri.prisec.keys.internal.HeapPlan;
import org.ubipri.prisec.keys.internal.Limits;

/** What the connections of one embedded broker share, so that none of them can take all of its memory. */
record Guards(Limits limits, Lobby lobby, LargePackets largePackets, Refusals refusals) {
    static Guards of(Limits limits) {
        Refusals refusals = new Refusals();
        HeapPlan heap = HeapPlan.OF_THIS_PROCESS;
        return new Guards(
                limits, new Lobby(heap.brokerLogins(), refusals), new LargePackets(heap.brokerIntakeBytes()), refusals);
    }

    /** The largest envelope, with room for its topic and MQTT 5 properties. */
    int packetBytes() {
        return limits.envelopeBytes() + 16_384;
    }
}
