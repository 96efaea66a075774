package org.ubipri.prisec.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.ubipri.prisec.spi.protocol.WireWriter;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.transport.Transport;
import org.ubipri.prisec.spi.transport.TransportListener;

/** As much MQTT 3.1.1 as a writer of small messages needs, at QoS 1 and with no thread. */
final class FleetConnection implements Transport {
    private static final int CONNECT = 0x10;
    private static final int PUBLISH = 0x32;
    private static final int PUBACK = 0x40;
    private static final int SUBSCRIBE = 0x82;
    private static final byte[] CLEAN_SESSION_WITHOUT_KEEP_ALIVE = {4, 2, 0, 0};

    final SocketChannel socket;

    private final String device;
    private final ByteBuffer incoming = ByteBuffer.allocate(4096);
    private final Map<Short, Runnable> awaited = new HashMap<>();
    private int packets;

    FleetConnection(InetSocketAddress broker, String device) throws IOException {
        this.device = device;
        this.socket = SocketChannel.open(broker).setOption(StandardSocketOptions.TCP_NODELAY, true);
        send(CONNECT, text("MQTT"), CLEAN_SESSION_WITHOUT_KEEP_ALIVE, text(device));
        send(SUBSCRIBE, twoBytes(nextId()), text(LinkTopics.down(device)), new byte[] {1});
    }

    void read(Consumer<byte[]> linkFrames) {
        try {
            if (socket.read(incoming) < 0) {
                // The broker is stopping. If that is too soon, the benchmark finds that messages no longer come.
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        incoming.flip();
        // Every packet here is shorter than 16,384 bytes, so its length takes one byte or two.
        while (incoming.remaining() >= 4) {
            int type = incoming.mark().get() & 0xff;
            int low = incoming.get();
            int length = low >= 0 ? low : (low & 0x7f) | (incoming.get() << 7);
            if (incoming.remaining() < length) {
                incoming.reset();
                break;
            }
            byte[] body = new byte[length];
            incoming.get(body);
            handle(type, ByteBuffer.wrap(body), linkFrames);
        }
        incoming.compact();
    }

    private void handle(int type, ByteBuffer body, Consumer<byte[]> linkFrames) {
        if (type == PUBACK) {
            requireNonNull(awaited.remove(body.getShort())).run();
        } else if (type == PUBLISH) {
            body.position(Short.BYTES + body.getShort());
            send(PUBACK, twoBytes(body.getShort()));
            byte[] frame = new byte[body.remaining()];
            body.get(frame);
            linkFrames.accept(frame);
        }
    }

    @Override
    public void request(byte[] frame) {
        publish(LinkTopics.up(device), frame, false, outcome -> {});
    }

    @Override
    public void publish(String topic, byte[] envelope, boolean retained, Consumer<Transport.Outcome> done) {
        short id = nextId();
        awaited.put(id, () -> done.accept(Transport.Outcome.DELIVERED));
        send(PUBLISH, text(topic), twoBytes(id), envelope);
    }

    @Override
    public int sendWindow() {
        return 16;
    }

    @Override
    public void connect(TransportListener inbox) {
        throw new UnsupportedOperationException("it is connected from the start");
    }

    @Override
    public void listen(String filter, byte[] frame) {
        throw onlyWrites();
    }

    @Override
    public void subscribe(String filter, Runnable active) {
        throw onlyWrites();
    }

    @Override
    public void unsubscribe(String filter) {
        throw onlyWrites();
    }

    @Override
    public void close() {
        throw new UnsupportedOperationException("it ends with the process");
    }

    private static UnsupportedOperationException onlyWrites() {
        return new UnsupportedOperationException("a fleet only writes");
    }

    private void send(int type, byte[]... parts) {
        WireWriter packet = new WireWriter()
                .u8(type)
                .var(Stream.of(parts).mapToInt(part -> part.length).sum());
        Stream.of(parts).forEach(packet::bytes);
        try {
            for (ByteBuffer rest = ByteBuffer.wrap(packet.toBytes()); rest.hasRemaining() && socket.isOpen(); ) {
                socket.write(rest);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private short nextId() {
        return (short) (packets++ % Short.MAX_VALUE + 1);
    }

    private static byte[] twoBytes(int value) {
        return new byte[] {(byte) (value >> 8), (byte) value};
    }

    private static byte[] text(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return new WireWriter().bytes(twoBytes(bytes.length)).bytes(bytes).toBytes();
    }
}
