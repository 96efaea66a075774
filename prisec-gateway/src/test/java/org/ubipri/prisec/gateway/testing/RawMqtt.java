package org.ubipri.prisec.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** One TCP connection on loopback, which sends only the bytes that a test spells out. */
public final class RawMqtt implements AutoCloseable {
    public static final int CONNECT = 0x10;
    public static final int PUBLISH = 0x30;

    private final Socket socket;
    private final InputStream in;

    public RawMqtt(int port) throws IOException {
        this(port, false);
    }

    /** Over WebSocket, each {@link #send} is one frame. */
    public RawMqtt(int port, boolean webSocket) throws IOException {
        this(new Socket(), port, webSocket);
    }

    /** On a socket that is yet to connect, such as one for TLS. */
    public RawMqtt(Socket socket, int port, boolean webSocket) throws IOException {
        this.socket = socket;
        socket.setReceiveBufferSize(64 << 10);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        socket.setSoTimeout(120_000);
        if (webSocket) {
            socket.getOutputStream().write(RawWebSocket.upgrade());
        }
        in = webSocket ? new RawWebSocket(socket.getInputStream()) : socket.getInputStream();
    }

    public static byte[] header(int first, int length) {
        ByteArrayOutputStream header = new ByteArrayOutputStream();
        header.write(first);
        int left = length;
        do {
            header.write(left > 0x7f ? left | 0x80 : left);
            left >>= 7;
        } while (left > 0);
        return header.toByteArray();
    }

    public static byte[] packet(int first, byte[]... parts) {
        byte[] body = join(parts);
        return join(header(first, body.length), body);
    }

    public static byte[] string(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return join(new byte[] {(byte) (bytes.length >> 8), (byte) bytes.length}, bytes);
    }

    /** Logs in with protocol level 4 or 5, to a clean session if it has no name. Returns the CONNACK's body. */
    public byte[] logIn(int level, String session, String user, String password) throws IOException {
        byte[] settings = {(byte) level, (byte) (session.isEmpty() ? 0xC2 : 0xC0), 0, 0};
        send(packet(
                CONNECT,
                string("MQTT"),
                settings,
                new byte[level - 4],
                string(session),
                string(user),
                string(password)));
        return next();
    }

    /** At QoS 1, on MQTT 3.1.1. */
    public void subscribe(String filter) throws IOException {
        send(packet(0x82, new byte[] {0, 1}, string(filter), new byte[] {1}));
        assertThat(next()).containsExactly(0, 1, 1);
    }

    public void send(byte[] bytes) throws IOException {
        socket.getOutputStream()
                .write(in instanceof RawWebSocket ? RawWebSocket.frame(RawWebSocket.BINARY, bytes) : bytes);
    }

    /** Sends on a thread of its own, and gives the body of the answer. */
    public CompletableFuture<byte[]> askAsync(byte[] packet) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        send(packet);
                        return next();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                task -> new Thread(task).start());
    }

    /** For when the broker may hang up half way. */
    public void offer(byte[] bytes) throws IOException {
        try {
            send(bytes);
        } catch (SocketException expected) {
            // The caller finds out by reading.
        }
    }

    /** The body of the next packet. */
    public byte[] next() throws IOException {
        return nextBytes(nextLength());
    }

    public byte[] nextBytes(int count) throws IOException {
        return in.readNBytes(count);
    }

    /** Acknowledges messages on topics of this one's length, whose payloads must start with 1 to {@code count} in turn. */
    public void takeNumbered(String topic, int count) throws IOException {
        int afterTopic = string(topic).length;
        for (int i = 1; i <= count; i++) {
            byte[] message = next();
            assertThat((int) ByteBuffer.wrap(message).getShort(afterTopic + 2)).isEqualTo(i);
            acknowledge(topic, message);
        }
    }

    /** For the body of a PUBLISH at QoS 1, on a topic of this one's length. */
    public void acknowledge(String topic, byte[] message) throws IOException {
        int afterTopic = string(topic).length;
        send(packet(0x40, Arrays.copyOfRange(message, afterTopic, afterTopic + 2)));
    }

    /** Reads only the next packet's header. */
    public int nextLength() throws IOException {
        DataInputStream header = new DataInputStream(in);
        header.readUnsignedByte();
        int length = 0;
        for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
            next = header.readUnsignedByte();
            length |= (next & 0x7f) << shift;
        }
        return length;
    }

    /** Waits for the end, or throws. */
    public boolean isHungUpOn() throws IOException {
        try {
            return in.read() < 0;
        } catch (SocketException reset) {
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(joined::writeBytes);
        return joined.toByteArray();
    }
}
