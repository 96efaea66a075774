package org.ubipri.prisec.gateway.broker;

import java.util.function.Consumer;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.serving.Downlink;
import org.ubipri.prisec.keys.spi.serving.MqttLinkServer;
import org.ubipri.prisec.spi.topics.LinkTopics;

/** Serves the link on the gateway's broker. */
public final class MqttLink implements AutoCloseable {
    private final MqttLinkServer server;
    private final Broker.Tap requests;

    private record ThroughBroker(Broker broker) implements Downlink {
        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // its outcome is passed on
        public void send(String topic, byte[] frame, Consumer<Boolean> delivered) {
            broker.publish(topic, frame, false).whenComplete((done, failure) -> delivered.accept(failure == null));
        }

        @Override
        public boolean isUp() {
            return broker.isUp();
        }

        @Override
        public boolean isShared() {
            return broker.isShared();
        }
    }

    private MqttLink(Broker broker, LinkService service, Broker.Receiver inOrder) {
        server = new MqttLinkServer(new ThroughBroker(broker), service);
        requests = broker.tap(LinkTopics.EVERY_UP, (topic, request) -> {
            inOrder.receive(topic, request);
            server.receive(topic, request);
        });
        server.startHinting();
    }

    /** Returns once requests are being answered. Closing the link leaves the broker open. */
    public static MqttLink start(Broker broker, LinkService service) {
        return start(broker, service, (topic, request) -> {});
    }

    /** {@code inOrder} sees each request too, in the order of arrival, and must not block. */
    public static MqttLink start(Broker broker, LinkService service, Broker.Receiver inOrder) {
        return new MqttLink(broker, service, inOrder);
    }

    @Override
    public void close() {
        requests.close();
        server.close();
    }
}
