package org.ubipri.prisec.gateway.testing;

import static org.ubipri.prisec.gateway.testing.Brokers.loopback;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.MqttLink;
import org.ubipri.prisec.gateway.broker.embedded.EmbeddedBroker;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;

/** A real key service on a real broker, with the channels {@code kitchen/#}, {@code door/#}, {@code state/#} and {@code valve/#}. */
public final class MqttHome implements AutoCloseable {
    public enum Kind {
        EMBEDDED,
        MOSQUITTO,
        EMBEDDED_MQTT_5,
        MOSQUITTO_MQTT_5;

        public boolean isMosquitto() {
            return this == MOSQUITTO || this == MOSQUITTO_MQTT_5;
        }

        public boolean isMqtt5() {
            return this == EMBEDDED_MQTT_5 || this == MOSQUITTO_MQTT_5;
        }
    }

    public final KeyService keys = new KeyService(new MemoryStore());

    /** The rejections of every client that {@link #options} was given to. */
    public final Mailbox rejections = new Mailbox();

    public final MqttOptions options;

    private final List<PrisecClient> clients = new ArrayList<>();
    private final Path directory;
    private final Mosquitto mosquitto;
    private int port;
    private Broker broker;
    private MqttLink link;

    /** {@code settings} are lines of mosquitto.conf. */
    public MqttHome(Kind kind, Path directory, String... settings) {
        MqttOptions usual = MqttOptions.defaults()
                .withClient(ClientOptions.defaults()
                        .withTimeout(Duration.ofMinutes(1))
                        .withRejections(rejection -> rejections.add(rejection.topic() + " " + rejection.reason())));
        this.options = kind.isMqtt5() ? usual.withMqtt5() : usual;
        this.directory = directory;
        this.mosquitto = kind.isMosquitto() ? Mosquitto.start(settings) : null;
        keys.administer("test", site -> site.putEnvironment(new Environment("home", EnvironmentType.PRIVATE)));
        Map.of("kitchen", "events", "door", "events", "state", "state", "valve", "commands")
                .forEach(this::addChannel);
        start();
    }

    private void addChannel(String id, String kind) {
        Map<String, String> channel =
                Map.of("environment", "home", "topic", id + "/#", "kind", kind, "write", "GUEST", "read", "GUEST");
        keys.administer("test", site -> site.putChannel(Channel.read(id, Fields.parse(Json.write(channel)))));
    }

    private void start() {
        if (mosquitto == null) {
            EmbeddedBroker embedded = Brokers.startEmbedded(directory, loopback(port), keys);
            port = embedded.port();
            broker = embedded;
        } else {
            port = mosquitto.port();
            broker = Brokers.connect(mosquitto.url());
        }
        link = Brokers.serveLink(broker, keys);
    }

    public Broker broker() {
        return broker;
    }

    public String brokerLog() {
        return mosquitto.log();
    }

    public int port() {
        return port;
    }

    public String url() {
        return "mqtt://127.0.0.1:" + port;
    }

    public Credentials enrol(String device) {
        return keys.administer("test", site -> {
            site.putDevice(Device.read(device, Fields.parse("{\"profile\": \"raspberry-pi-4\"}")));
            site.levels().put("home", Subject.device(device), AccessLevel.BASIC, null);
            return Credentials.parse(Json.write(site.credentials().issue(device).exposeAsDocument()));
        });
    }

    public void setLevel(String device, AccessLevel level) {
        keys.administer("test", site -> site.levels().put("home", Subject.device(device), level, null));
    }

    public PrisecClient connect(String device) {
        return connect(url(), enrol(device), options);
    }

    public PrisecClient connect(String url, Credentials credentials, MqttOptions chosen) {
        PrisecClient client = PrisecMqtt.connect(url, credentials, chosen);
        clients.add(client);
        return client;
    }

    public void restartBroker() {
        if (mosquitto == null) {
            link.close();
            broker.close();
            start();
        } else {
            mosquitto.stop();
            eventually().until(() -> !broker.isUp());
            mosquitto.restart();
            eventually().until(broker::isUp);
        }
    }

    /** Mosquitto comes back with what it last saved. */
    public void crashMosquitto() {
        mosquitto.kill();
        restartBroker();
    }

    @Override
    public void close() {
        clients.forEach(PrisecClient::close);
        link.close();
        broker.close();
        if (mosquitto != null) {
            mosquitto.close();
        }
    }
}
