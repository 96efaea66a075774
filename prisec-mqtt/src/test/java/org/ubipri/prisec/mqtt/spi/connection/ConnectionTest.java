package org.ubipri.prisec.mqtt.spi.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.spi.text.Text;

/** Against a socket that the test speaks through, for what no sound broker does. */
class ConnectionTest {
    private static final int CONNACK = 0x20;
    private static final int PUBLISH = 0x30;
    private static final int PUBACK = 0x40;
    private static final int SUBSCRIBE = 0x80;
    private static final int UNSUBSCRIBE = 0xA2;
    private static final int PINGREQ = 0xC0;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @AutoClose
    private ServerSocket server;

    private Socket peer;

    @BeforeEach
    void listen() throws IOException {
        server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
    }

    @Test
    void explainsAPortThatNobodyListensOn() throws IOException {
        server.close();

        assertThatThrownBy(() -> Connection.open(endpoint(PATIENCE, 30), arrival -> {}))
                .isInstanceOfSatisfying(
                        PrisecException.class, e -> assertThat(e.reason()).isEqualTo(Reason.UNREACHABLE))
                .hasMessageContainingAll(":" + server.getLocalPort(), "that the broker runs");
    }

    @Test
    void explainsAPeerThatSaysNothing() {
        assertThatThrownBy(() -> Connection.open(endpoint(Duration.ofMillis(200), 30), arrival -> {}))
                .hasMessageContaining("no answer in time");
    }

    @Test
    void explainsAPeerThatHangsUpAndLeavesNoThread() throws IOException {
        CompletableFuture<Connection> opening = dial(30, arrival -> {});
        server.accept().close();

        assertThatThrownBy(opening::join).hasMessageContaining("does not answer in MQTT");
        await().atMost(PATIENCE)
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("prisec-mqtt-read")));
    }

    @Test
    void givesUpOnASilentBrokerAndFailsWhatWasUnanswered() throws Exception {
        Connection connection = connect(1, arrival -> {});
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        connection.publish("a", new byte[1], false, outcome::complete);

        assertThat(outcome.get(1, MINUTES)).isFalse();
        assertThat(connection.isOpen()).isFalse();
        peer.close();
    }

    @Test
    void atQos0AMessageIsDoneOnceWrittenAndFreesItsPlace() throws Exception {
        Connection connection = connect(30, arrival -> {});
        for (int i = 0; i < 25; i++) {
            CompletableFuture<Boolean> outcome = new CompletableFuture<>();
            connection.publish("a", new byte[1], 0, false, outcome::complete);

            assertThat(outcome.get(1, MINUTES)).isTrue();
            assertThat(readPacket()).isEqualTo(PUBLISH);
        }
        peer.close();
    }

    @Test
    void keepsPingingWhileItsReceiverBlocks() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        Connection connection = connect(1, arrival -> release.await());
        for (int i = 0; i < 50; i++) {
            publish("a");
        }
        for (int i = 0; i < 3; i++) {
            assertThat(readPacket()).isEqualTo(PINGREQ);
        }

        assertThat(connection.isOpen()).isTrue();
        release.countDown();
        peer.close();
    }

    @Test
    void takesEveryTopicThatABrokerMaySend() throws Exception {
        BlockingQueue<String> topics = new LinkedBlockingQueue<>();
        connect(30, arrival -> topics.add(arrival.topic()));
        for (String topic : new String[] {"home/🔒", "（" + "x".repeat(100), "bell\u0007", "#41", "plain"}) {
            publish(topic);
            assertThat(topics.poll(1, MINUTES)).isEqualTo(topic);
        }
        peer.close();
    }

    @Test
    void keepsToAnMqtt5BrokersQuotaAndTakesAnyProperties() throws Exception {
        BlockingQueue<String> arrivals = new LinkedBlockingQueue<>();
        Endpoint endpoint = new Endpoint(endpoint(PATIENCE, 30).address().speaking(true), null, PATIENCE, 10);
        CompletableFuture<Connection> opening = CompletableFuture.supplyAsync(() -> Connection.open(
                endpoint, arrival -> arrivals.add(arrival.topic() + "=" + new String(arrival.payload(), UTF_8))));
        peer = server.accept();
        readPacket();
        peer.getOutputStream().write(new byte[] {CONNACK, 6, 0, 0, 3, 0x21, 0, 1});
        Connection connection = opening.join();
        CompletableFuture<Boolean> first = new CompletableFuture<>();
        connection.publish("a", new byte[1], false, first::complete);
        connection.publish("a", new byte[1], false, agreed -> {});
        assertThat(readPacket() & 0xf0).isEqualTo(PUBLISH);
        connection.subscribe("a", agreed -> {});
        assertThat(readPacket() & 0xf0).isEqualTo(SUBSCRIBE);

        // Refused; then a message whose user property has a control character.
        peer.getOutputStream().write(new byte[] {PUBACK, 3, 0, 1, (byte) 0x87});
        peer.getOutputStream().write(new byte[] {PUBLISH, 14, 0, 1, 'a', 9, 1, 1, 0x26, 0, 1, 7, 0, 1, 7, 'x'});
        assertThat(first.get(1, MINUTES)).isFalse();
        assertThat(readPacket() & 0xf0).isEqualTo(PUBLISH);
        assertThat(arrivals.poll(1, MINUTES)).isEqualTo("a=x");
        peer.close();
    }

    @Test
    void sendsNothingThatTheBrokerHasAnnouncedItDoesNotTake() throws Exception {
        Connection connection = connect5("2500" + "2800" + "2a00" + "2700000040" + "110000003c" + "12000161");

        assertThat(refusalOf(done -> connection.publish("a", new byte[1], true, done)))
                .hasMessageContaining("retain not supported");
        assertThat(refusalOf(done -> connection.publish("a", new byte[64], false, done)))
                .hasMessageContaining("its limit is 64");
        assertThat(refusalOf(done -> connection.subscribe("a/+", done))).hasMessageContaining("wildcard");
        assertThat(refusalOf(done -> connection.subscribe("$share/g/a", done))).hasMessageContaining("shared");
        connection.unsubscribe("a", agreed -> {});
        assertThat(readPacket()).isEqualTo(UNSUBSCRIBE);
        assertThat(connection.capabilities().sessionExpirySeconds()).isEqualTo(60);

        peer.close();
    }

    @Test
    void keepsTheReasonsOfAPubackASubackAndADisconnectAsText() throws Exception {
        Connection connection = connect5("");

        assertThat(refusalOf(done -> {
                    connection.publish("a", new byte[1], false, done);
                    write("4009" + "0001" + "97" + "051f00026e0a");
                }))
                .hasFieldOrPropertyWithValue("reason", Reason.BROKER_REFUSED)
                .hasMessageContainingAll("quota exceeded (0x97)", Text.quote("n\n"));
        assertThat(refusalOf(done -> {
                    connection.subscribe("a", done);
                    write("9004" + "0002" + "00" + "8f");
                }))
                .hasFieldOrPropertyWithValue("reason", Reason.BROKER_REFUSED)
                .hasMessageContaining("topic filter invalid");
        write("e006" + "9d" + "041c000162");
        await().atMost(PATIENCE).until(() -> !connection.isOpen());
        assertThat(connection.disconnectReason()).hasMessageContainingAll("server moved", Text.quote("b"));
        peer.close();
    }

    @ParameterizedTest
    @CsvSource({
        "false, 20020002, BROKER_REFUSED, client id not valid",
        "false, 20020003, UNREACHABLE, server unavailable",
        "false, 20020001, BROKER_REFUSED, does not speak",
        "true, 2003008900, UNREACHABLE, server busy",
        "true, 200700" + "9c" + "041c000162, BROKER_REFUSED, names the server"
    })
    void tellsARefusalThatLastsFromOneThatPasses(boolean mqtt5, String connack, Reason reason, String words)
            throws IOException {
        CompletableFuture<Connection> opening = answerLogin(mqtt5, connack);

        assertThatThrownBy(opening::join)
                .cause()
                .hasFieldOrPropertyWithValue("reason", reason)
                .hasMessageContaining(words);
        peer.close();
    }

    private Connection connect5(String properties) throws IOException {
        int length = properties.length() / 2;
        return answerLogin(true, "20%02x0000%02x%s".formatted(3 + length, length, properties))
                .join();
    }

    private CompletableFuture<Connection> answerLogin(boolean mqtt5, String connack) throws IOException {
        CompletableFuture<Connection> opening = CompletableFuture.supplyAsync(
                () -> Connection.open(endpoint(PATIENCE, 30).speaking(mqtt5), arrival -> {}));
        peer = server.accept();
        readPacket();
        write(connack);
        return opening;
    }

    private static PrisecException refusalOf(Consumer<Completion> request) {
        AwaitedCompletion answer = new AwaitedCompletion();
        request.accept(answer);
        assertThat(answer.await(PATIENCE.toMillis())).isFalse();
        return answer.refusal();
    }

    private void write(String hex) {
        try {
            peer.getOutputStream().write(HexFormat.of().parseHex(hex));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Endpoint endpoint(Duration timeout, int keepAliveSeconds) {
        return new Endpoint(
                new BrokerAddress("127.0.0.1", server.getLocalPort(), false),
                null,
                timeout,
                10,
                ConnectOptions.DEFAULT.withKeepAlive(keepAliveSeconds));
    }

    private CompletableFuture<Connection> dial(int keepAliveSeconds, Connection.Receiver receiver) {
        return CompletableFuture.supplyAsync(() -> Connection.open(endpoint(PATIENCE, keepAliveSeconds), receiver));
    }

    private Connection connect(int keepAliveSeconds, Connection.Receiver receiver) throws IOException {
        CompletableFuture<Connection> opening = dial(keepAliveSeconds, receiver);
        peer = server.accept();
        readPacket();
        peer.getOutputStream().write(new byte[] {CONNACK, 2, 0, 0});
        return opening.join();
    }

    /** Returns its first byte. */
    private int readPacket() throws IOException {
        InputStream in = peer.getInputStream();
        int first = in.read();
        in.readNBytes(in.read());
        return first;
    }

    private void publish(String topic) throws IOException {
        byte[] name = topic.getBytes(UTF_8);
        peer.getOutputStream().write(new byte[] {PUBLISH, (byte) (name.length + 2), 0, (byte) name.length});
        peer.getOutputStream().write(name);
    }
}
