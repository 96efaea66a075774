package org.ubipri.prisec.gateway.broker;

import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.TakeoverDetector;

/**
 * The gateway's connections to a broker, by what they carry. Requests and replies have their own, so that a busy topic
 * delays no key, unless one connection has to do for everything.
 */
record BrokerLines(
        ReconnectingConnection publisher,
        ReconnectingConnection linkPublisher,
        TapLanes taps,
        TapLanes linkTaps,
        Supplier<TapLanes> durableLanes,
        RetainedSource retained) {
    /** Says what a broker retains. */
    interface RetainedSource {
        /** As {@link Broker#retainedHead}. */
        byte[] head(String topic);

        void close();
    }

    /** For a broker that allows several connections, and sends retained messages before its next answer. */
    static BrokerLines trusting(Endpoint endpoint) {
        return separate(endpoint, true, new RetainedLookup(endpoint)).open(false, endpoint);
    }

    /** {@code echoes} says whether the gateway can send messages to itself. */
    static BrokerLines of(Endpoint endpoint, boolean echoes) {
        if (endpoint.options().oneConnection()) {
            return single(endpoint, echoes);
        }
        RetainedSource retained = echoes
                ? new MarkedLookup(endpoint.timeout(), () -> TapLane.open(new CleanDialer(endpoint)))
                : new RetainedLookup(endpoint);
        return separate(endpoint, echoes, retained).open(true, endpoint);
    }

    private static BrokerLines separate(Endpoint endpoint, boolean echoes, RetainedSource retained) {
        return new BrokerLines(
                new ReconnectingConnection(() -> Connection.openMain(endpoint, arrival -> {}), connection -> {}),
                new ReconnectingConnection(() -> Connection.open(endpoint, arrival -> {}), connection -> {}),
                new DialledLanes(new CleanDialer(endpoint)),
                new DialledLanes(new LinkDialer(endpoint)),
                () -> new DialledLanes(SessionDialer.ofOutside(endpoint, echoes)),
                retained);
    }

    private BrokerLines open(boolean checkRoom, Endpoint endpoint) {
        try {
            if (checkRoom && TakeoverDetector.secondEndsFirst(endpoint)) {
                throw TakeoverDetector.oneConnectionOnly(endpoint);
            }
            publisher.open();
            linkPublisher.open();
            return this;
        } catch (PrisecException e) {
            close();
            throw e;
        }
    }

    private static BrokerLines single(Endpoint endpoint, boolean echoes) {
        if (!echoes) {
            throw MarkedLookup.withoutEchoes(endpoint);
        }
        TapLane lane = TapLane.open(new SingleDialer(endpoint));
        return new BrokerLines(
                lane.line(),
                lane.line(),
                new LentLane(lane),
                new LentLane(lane),
                () -> new LentLane(lane),
                new MarkedLookup(endpoint.timeout(), () -> lane));
    }

    boolean isUp() {
        return publisher.current() != null && linkPublisher.current() != null && taps.isUp() && linkTaps.isUp();
    }

    void close() {
        retained.close();
        taps.close();
        linkTaps.close();
        linkPublisher.close();
        publisher.close();
    }
}
