package org.ubipri.prisec.keys.internal.serving;

import java.util.function.Consumer;
import org.ubipri.prisec.access.internal.LinkTopics;
import org.ubipri.prisec.keys.internal.LinkService;
import org.ubipri.prisec.mqtt.internal.BrokerAccess;
import org.ubipri.prisec.mqtt.internal.BrokerTrial;
import org.ubipri.prisec.mqtt.internal.Confirmation;
import org.ubipri.prisec.mqtt.internal.Connection;
import org.ubipri.prisec.mqtt.internal.Dots;
import org.ubipri.prisec.mqtt.internal.Endpoint;
import org.ubipri.prisec.mqtt.internal.Line;

/** Serves the link over one connection of its own to a broker, which it keeps up. */
public final class BrokerLink implements Downlink, AutoCloseable {
    private final String prefix;
    private final MqttLinkServer server;
    private final Line line;
    private final boolean rewritesDots;

    private BrokerLink(Endpoint endpoint, String prefix, LinkService service) {
        this.prefix = prefix;
        this.rewritesDots = BrokerTrial.of(endpoint, prefix, false).rewritesDots();
        this.server = new MqttLinkServer(this, service);
        this.line = new Line(() -> dial(endpoint), connection -> {});
    }

    private Connection dial(Endpoint endpoint) {
        Connection connection = Confirmation.dialSubscribed(
                () -> Connection.openMain(endpoint, this::receive), prefix + LinkTopics.EVERY_UP);
        if (rewritesDots) {
            connection.subscribe(prefix + Dots.LINKS, agreed -> {});
        }
        return connection;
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
        if (rewritesDots) {
            line.publish(prefix + topic, Dots.notice(), false, agreed -> {});
        }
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
        if (Dots.isRequest(arrival.topic())) {
            server.receive(arrival.topic(), arrival.payload());
        }
    }
}
