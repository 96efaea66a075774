package org.ubipri.prisec.gateway.broker;

import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.serving.MqttLinkServer;
import org.ubipri.prisec.spi.topics.LinkTopics;

/** Answers devices' link requests that arrive through the gateway's broker, and sends their hints. */
public final class MqttLink implements AutoCloseable {
    private final MqttLinkServer server;
    private final Broker.Subscription requests;

    /**
     * Returns once requests are being answered. Closing it leaves the broker open.
     *
     * @param inOrder sees each request too, in the order of arrival, and must not block
     */
    public MqttLink(Broker broker, LinkService service, Broker.Receiver inOrder) {
        server = new MqttLinkServer(broker, service);
        requests = broker.subscribe(LinkTopics.EVERY_UP, (topic, request) -> {
            inOrder.receive(topic, request);
            server.receive(topic, request);
        });
        server.startHinting();
    }

    @Override
    public void close() {
        requests.close();
        server.close();
    }
}
