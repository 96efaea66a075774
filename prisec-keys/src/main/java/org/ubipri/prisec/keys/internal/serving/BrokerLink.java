package org.ubipri.prisec.keys.internal.serving;

import java.util.function.Consumer;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.serving.Downlink;
import org.ubipri.prisec.keys.spi.serving.MqttLinkServer;
import org.ubipri.prisec.mqtt.BrokerAccess;
import org.ubipri.prisec.mqtt.spi.connection.BrokerProbe;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.connection.RabbitMqTopics;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.spi.topics.LinkTopics;

/** Serves the link over one connection of its own to a broker, which it keeps up. */
public final class BrokerLink implements Downlink, AutoCloseable {
    private final String prefix;
    private final MqttLinkServer server;
    private final ReconnectingConnection connection;
    private final boolean rewritesDots;

    private BrokerLink(Endpoint endpoint, String prefix, LinkService service) {
        this.prefix = prefix;
        this.rewritesDots = BrokerProbe.of(endpoint, prefix, false).rewritesDots();
        this.server = new MqttLinkServer(this, service);
        this.connection = new ReconnectingConnection(() -> connect(endpoint), opened -> {});
    }

    private Connection connect(Endpoint endpoint) {
        Connection opened = ReconnectingConnection.openSubscribed(
                () -> Connection.openMain(endpoint, this::receive), prefix + LinkTopics.EVERY_UP);
        if (rewritesDots) {
            opened.subscribe(prefix + RabbitMqTopics.LINKS, agreed -> {});
        }
        return opened;
    }

    /** Returns once requests are being answered. */
    public static BrokerLink start(BrokerAccess broker, LinkService service) {
        BrokerLink link = new BrokerLink(broker.endpoint(), broker.prefix(), service);
        link.connection.open();
        link.server.startHinting();
        return link;
    }

    @Override
    public void send(String topic, byte[] frame, Consumer<Boolean> delivered) {
        if (rewritesDots) {
            connection.publish(prefix + topic, RabbitMqTopics.notice(), false, agreed -> {});
        }
        connection.publish(prefix + topic, frame, false, delivered::accept);
    }

    @Override
    public boolean isUp() {
        return connection.current() != null;
    }

    @Override
    public void close() {
        server.close();
        connection.close();
    }

    private void receive(Connection.Arrival arrival) {
        arrival.acknowledge().run();
        if (RabbitMqTopics.isRequest(arrival.topic())) {
            server.receive(arrival.topic(), arrival.payload());
        }
    }
}
