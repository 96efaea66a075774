package org.ubipri.prisec.gateway.broker.network;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Brokers.loopback;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.broker.embedded.EmbeddedBroker;
import org.ubipri.prisec.gateway.broker.queues.Quotas;
import org.ubipri.prisec.gateway.files.PemFiles;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.Pki;
import org.ubipri.prisec.gateway.testing.RawMqtt;
import org.ubipri.prisec.gateway.testing.ScriptedService;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Our client and the JDK's over WebSocket, on the embedded broker and on Mosquitto, with and without TLS. */
class WebSocketClientsTest {
    private static final String PASSWORD = ScriptedService.passwordOf("phone");

    @AutoClose
    private static EmbeddedBroker plain;

    @AutoClose
    private static EmbeddedBroker secure;

    @AutoClose
    private static Mosquitto mosquitto;

    private static Tls trust;
    private static Map<String, Integer> ports;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        Pki pki = new Pki(directory);
        pki.issue("server", Pki.EC, "ca", 2);
        trust = PemFiles.client(pki.file("ca.crt"), null, null);
        ScriptedService service = new ScriptedService();
        service.allow("phone", "home/#", "home/#");
        plain = Brokers.startEmbedded(directory.resolve("plain"), loopback(0), service);
        Tls server = PemFiles.client(null, pki.file("server.crt"), pki.file("server.key"));
        secure = EmbeddedBroker.startWithoutDevices(
                directory.resolve("tls"),
                loopback(0),
                server.context(),
                service,
                Quotas.DEFAULT,
                new SimpleMeterRegistry());
        secure.admitDevices();
        int ws = Mosquitto.freePort();
        int wss = Mosquitto.freePort();
        mosquitto = Mosquitto.start(
                Mosquitto.webSocketListener(ws), Mosquitto.webSocketListener(wss), pki.listener("server"));
        ports = Map.of("OURS", plain.port(), "OURS_TLS", secure.port(), "MQTT", mosquitto.port(), "WS", ws, "WSS", wss);
    }

    @ParameterizedTest
    @CsvSource({"ws, OURS, false", "wss, OURS_TLS, true", "mqtts, OURS_TLS, false", "ws, WS, true", "wss, WSS, false"})
    void carriesSmallAndLargeMessagesInOrder(String scheme, String port, boolean mqtt5) throws Exception {
        BlockingQueue<byte[]> received = new LinkedBlockingQueue<>();
        Connection connection = Connection.open(endpoint(scheme, port, mqtt5), arrival -> {
            received.add(arrival.payload());
            arrival.acknowledge().run();
        });
        connection.subscribeAndWait("home/sizes");
        // Debian's Mosquitto takes ten reads of 4 KiB a second from a WebSocket.
        int[] sizes = {0, 100, 126, 16_384, port.startsWith("OURS") ? 3 << 20 : 0, 1, 66_000, 2};

        for (int size : sizes) {
            connection.publish("home/sizes", noise(size), false, agreed -> {});
        }

        for (int size : sizes) {
            assertThat(Arrays.equals(received.poll(1, MINUTES), noise(size)))
                    .as("%d bytes", size)
                    .isTrue();
        }
        connection.close();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            ws,   OURS_TLS, whether it needs wss://
            ws,   WSS,      whether it needs wss://
            wss,  OURS,     check that the port speaks TLS
            wss,  WS,       check that the port speaks TLS
            ws,   MQTT,     or mqtt://
            mqtt, WS,       or ws://
            """)
    void theWrongSchemeIsNamed(String scheme, String port, String words) {
        assertThatThrownBy(() -> Connection.open(endpoint(scheme, port, false), arrival -> {}))
                .hasMessageContaining(words)
                .hasMessageNotContaining("sesame");
    }

    /** The JDK's client holds a server to every rule of RFC 6455. */
    @ParameterizedTest
    @ValueSource(strings = {"ws", "wss"})
    void theJdksClientPingsAndThenLeavesWithoutWaitingForItsLogin(String scheme) throws Exception {
        EmbeddedBroker broker = scheme.equals("ws") ? plain : secure;
        Mailbox tapped = new Mailbox();
        broker.subscribe(TopicFilter.parse("home/jdk/#"), tapped);
        Events events = new Events();
        WebSocket socket = HttpClient.newBuilder()
                .sslContext(trust.context())
                .build()
                .newWebSocketBuilder()
                .subprotocols("mqtt")
                .buildAsync(URI.create(scheme + "://127.0.0.1:" + broker.port()), events)
                .join();
        socket.sendPing(ByteBuffer.wrap(new byte[] {7})).join();
        assertThat(events.seen.next()).isEqualTo("pong 07");
        byte[] connect = RawMqtt.packet(
                RawMqtt.CONNECT,
                RawMqtt.string("MQTT"),
                new byte[] {4, (byte) 0xE6, 0, 0},
                RawMqtt.string(""),
                RawMqtt.string("home/jdk/will"),
                RawMqtt.string("gone"),
                RawMqtt.string("phone"),
                RawMqtt.string(PASSWORD));

        socket.sendBinary(ByteBuffer.wrap(connect, 0, 1), false).join();
        socket.sendBinary(ByteBuffer.wrap(connect, 1, connect.length - 1), true).join();
        byte[] publish = RawMqtt.packet(RawMqtt.PUBLISH, RawMqtt.string("home/jdk/last"), bytes("words"));
        socket.sendBinary(ByteBuffer.wrap(publish), true).join();
        socket.sendClose(WebSocket.NORMAL_CLOSURE, "").join();

        assertThat(events.seen.next(2)).containsExactly("data 20020000", "close 1000");
        assertThat(tapped.next(2)).containsExactly("home/jdk/last=words", "home/jdk/will=gone");
    }

    private static Endpoint endpoint(String scheme, String port, boolean mqtt5) {
        BrokerAddress address = BrokerAddress.parse(
                scheme + "://127.0.0.1:" + ports.get(port) + (scheme.startsWith("ws") ? "/mqtt?token=sesame" : ""));
        return new Endpoint(
                address.secured(address.tls() ? trust : Tls.PLATFORM).speaking(mqtt5),
                new Login("phone", PASSWORD),
                Duration.ofMinutes(1),
                100);
    }

    private static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    private static final class Events implements WebSocket.Listener {
        final Mailbox seen = new Mailbox();

        @Override
        public CompletionStage<?> onBinary(WebSocket socket, ByteBuffer data, boolean last) {
            return note(socket, "data ", data);
        }

        @Override
        public CompletionStage<?> onPong(WebSocket socket, ByteBuffer data) {
            return note(socket, "pong ", data);
        }

        @Override
        public CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
            seen.add("close " + status);
            return null;
        }

        private CompletionStage<?> note(WebSocket socket, String kind, ByteBuffer data) {
            byte[] bytes = new byte[data.remaining()];
            data.get(bytes);
            seen.add(kind + HexFormat.of().formatHex(bytes));
            socket.request(1);
            return null;
        }
    }
}
