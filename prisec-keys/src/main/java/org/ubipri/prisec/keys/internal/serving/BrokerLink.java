package org.ubipri.prisec.keys.internal.serving;

import java.util.function.Consumer;
import org.ubipri.prisec.access.internal.LinkTopics;
import org.ubipri.prisec.keys.internal.LinkService;
import org.ubipri.prisec.mqtt.internal.BrokerAccess;
import org.ubipri.prisec.mqtt.internal.Confirmation;
import org.ubipri.prisec.mqtt.internal.Connection;
import org.ubipri.prisec.mqtt.internal.Endpoint;
import org.ubipri.prisec.mqtt.internal.Line;

/** Serves the link over one connection of its own to a broker, which it keeps up. */
public final class BrokerLink implements Downlink, AutoCloseable {
    private final String prefix;
    private final MqttLinkServer server;
    private final Line line;

    private BrokerLink(Endpoint endpoint, String prefix, LinkService service) {
        this.prefix = prefix;
        this.server = new MqttLinkServer(this, service);
        this.line = new Line(
                () -> Confirmation.dialSubscribed(
                        () -> Connection.openSession(
                                endpoint, endpoint.options().main(), null, this::receive),
                        prefix + LinkTopics.EVERY_UP),
                connection -> {});
    }

    /** Returns once requests are being answered. */
    public static BrokerLink start(BrokerAccess broker, LinkService service) {
        BrokerLink link = new BrokerLink(broker.endpoint(), broker.prefix(), service);
        link.line.open();
        link.server.startHinting();
        return link;
    }

    @Override
    public void send(String topic, byte[] frame, Consumer<Boolean> delivered) {
        line.publish(prefix + topic, frame, false, delivered::accept);
    }

    @Override
    public boolean isUp() {
        return line.current() != null;
    }

    @Override
    public void close() {
        server.close();
        line.close();
    }

    private void receive(Connection.Arrival arrival) {
        arrival.acknowledge().run();
        server.receive(arrival.topic(), arrival.payload());
    }
}
