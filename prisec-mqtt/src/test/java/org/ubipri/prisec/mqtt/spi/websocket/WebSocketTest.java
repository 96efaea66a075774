package org.ubipri.prisec.mqtt.spi.websocket;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;

/** The client against a server whose every byte the test spells out. */
class WebSocketTest {
    private static final String SWITCHING = "HTTP/1.1 101 OK~upgrade: WebSocket~Connection: Upgrade"
            + "~Sec-WebSocket-Accept: ACCEPT~Sec-WebSocket-Protocol: mqtt";

    private final BlockingQueue<String> arrivals = new LinkedBlockingQueue<>();
    private ServerSocket server;
    private Socket peer;
    private CompletableFuture<Connection> opening;
    private String request = "";

    @BeforeEach
    void takeTheUpgrade() throws IOException {
        server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
        BrokerAddress address = BrokerAddress.parse("ws://127.0.0.1:" + server.getLocalPort() + "/in?token=sesame");
        Endpoint endpoint = new Endpoint(address, null, Duration.ofMinutes(1), 10);
        opening = CompletableFuture.supplyAsync(
                () -> Connection.open(
                        endpoint, each -> arrivals.add(each.topic() + "=" + new String(each.payload(), US_ASCII))),
                task -> new Thread(task).start());
        peer = server.accept();
        while (!request.endsWith("\r\n\r\n")) {
            request += (char) new DataInputStream(peer.getInputStream()).readUnsignedByte();
        }
    }

    @AfterEach
    void stop() throws IOException {
        peer.close();
        server.close();
        opening.thenAccept(Connection::close);
    }

    @Test
    void readsPacketsAcrossFramesAndAnswersPingAndClose() throws Exception {
        assertThat(request)
                .startsWith("GET /in?token=sesame HTTP/1.1\r\nHost: 127.0.0.1:" + server.getLocalPort() + "\r\n");
        Connection connection = connected();

        // Two messages, a=x and b=y, cut into fragments, with an empty frame and a ping between them.
        send("0203300400" + "0000" + "89026869" + "80050161783004" + "827e00020001" + "827f00000000000000026279");

        assertThat(arrivals.poll(1, MINUTES)).isEqualTo("a=x");
        assertThat(arrivals.poll(1, MINUTES)).isEqualTo("b=y");
        assertThat(nextFrame()).isEqualTo("8a:6869");
        send("880503e9627965");
        assertThat(nextFrame()).isEqualTo("88:03e9");
        assertThat(peer.getInputStream().read()).isNegative();
        assertThat(connection.isOpen()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"810130", "8281", "c20130", "8300", "0900", "897e007e", "827f8000000000000000"})
    void hangsUpOnAFrameThatMqttForbids(String hex) throws Exception {
        Connection connection = connected();

        send(hex);

        assertThat(peer.getInputStream().read()).isNegative();
        assertThat(connection.isOpen()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            101 OK    | 404 /in?token=sesame            | UNREACHABLE   | HTTP 404 and has no WebSocket at this path
            101 OK    | 401 No                          | LOGIN_REFUSED | check any token
            101 OK    | 403 No                          | LOGIN_REFUSED | HTTP 403
            101 OK    | 301 Moved~Location: /?t=sesame  | UNREACHABLE   | a redirect
            101 OK    | 200 OK                          | UNREACHABLE   | HTTP 200 and opened no WebSocket
            101 OK    | 502 Bad Gateway                 | UNREACHABLE   | the broker behind it runs
            ACCEPT    | sesame                          | UNREACHABLE   | handshake is faulty
            ': mqtt'  | ': mqtt~Sec-WebSocket-Extensions: permessage-deflate' | UNREACHABLE | handshake is faulty
            ': mqtt'  | ': chat'                        | UNREACHABLE   | not for MQTT
            HTTP/1.1  | SSH-2.0                         | UNREACHABLE   | whether it needs wss:// or mqtt://
            """)
    void namesTheCauseAndNeverTheToken(String usual, String changed, Reason reason, String words) throws Exception {
        answer(SWITCHING.replace(usual, changed));

        PrisecException failure = (PrisecException)
                catchThrowableOfType(RuntimeException.class, opening::join).getCause();
        assertThat(failure.reason()).isEqualTo(reason);
        assertThat(failure).hasMessageContaining(words).hasMessageContaining("/in:");
        StringWriter logged = new StringWriter();
        failure.printStackTrace(new PrintWriter(logged));
        assertThat(logged.toString()).doesNotContain("sesame");
    }

    private Connection connected() throws Exception {
        answer(SWITCHING);
        assertThat(nextFrame()).startsWith("82:10").contains("4d515454");
        send("820420020000");
        return opening.get(1, MINUTES);
    }

    private void answer(String head) throws Exception {
        String key = request.replaceFirst("(?s).*Sec-WebSocket-Key: (\\S+).*", "$1");
        byte[] digest = MessageDigest.getInstance("SHA-1")
                .digest((key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11").getBytes(US_ASCII));
        String text = (head + "~~").replace("ACCEPT", Base64.getEncoder().encodeToString(digest));
        peer.getOutputStream().write(text.replace("~", "\r\n").getBytes(US_ASCII));
    }

    private void send(String hex) throws IOException {
        peer.getOutputStream().write(HexFormat.of().parseHex(hex));
    }

    /** A short one, as its first byte and its unmasked payload. */
    private String nextFrame() throws IOException {
        byte[] header = peer.getInputStream().readNBytes(6);
        assertThat(header[1]).as("it is masked").isNegative();
        byte[] payload = peer.getInputStream().readNBytes(header[1] & 0x7f);
        for (int i = 0; i < payload.length; i++) {
            payload[i] ^= header[2 + i % 4];
        }
        return HexFormat.of().toHexDigits(header[0]) + ":" + HexFormat.of().formatHex(payload);
    }
}
