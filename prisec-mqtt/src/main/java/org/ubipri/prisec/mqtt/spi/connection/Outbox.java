package org.ubipri.prisec.mqtt.spi.connection;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.mqtt.internal.codec.Packet;
import org.ubipri.prisec.mqtt.internal.codec.PacketCodec.Encoded;

/** The packets that wait for a connection's writer. Publications keep to the broker's quota. Thread-safe. */
final class Outbox {
    private static final int TYPE_AND_QOS = 0xF6;
    private static final Encoded PING = bare(0xC0, 0);
    private static final Encoded DISCONNECT = bare(0xE0, 0);

    /** MQTT 5's, with a session expiry interval of 0. */
    private static final Encoded DISCONNECT_AND_END_SESSION = bare(0xE0, 7, 0, 5, 0x11, 0, 0, 0, 0);

    private final Deque<Encoded> control = new ArrayDeque<>();
    private final Deque<Encoded> publications = new ArrayDeque<>();
    private final Deque<Runnable> pings = new ArrayDeque<>();
    private volatile Encoded disconnect = DISCONNECT;
    private long quota;
    private boolean closed;

    Outbox(int quota) {
        this.quota = quota;
    }

    /** Other packets go ahead of publications. */
    synchronized void add(Encoded packet) {
        if (!closed) {
            ((packet.head()[0] & 0xff) >> 4 == Packet.PUBLISH ? publications : control).add(packet);
            notifyAll();
        }
    }

    void acknowledge(int id) {
        add(bare(Packet.PUBACK << 4, 2, id >> 8, id));
    }

    void ping() {
        ping(() -> {});
    }

    /** {@code answered} is what {@link #pingAnswered} returns at this ping's answer. */
    synchronized void ping(Runnable answered) {
        if (!closed) {
            pings.add(answered);
            add(PING);
        }
    }

    synchronized Runnable pingAnswered() {
        return pings.isEmpty() ? () -> {} : pings.remove();
    }

    synchronized void publicationAnswered() {
        quota++;
        if (!publications.isEmpty()) {
            notifyAll();
        }
    }

    void endSession() {
        disconnect = DISCONNECT_AND_END_SESSION;
    }

    /** The writer sends what can leave now, and then a DISCONNECT. */
    synchronized void close() {
        closed = true;
        notifyAll();
    }

    /**
     * Returns after the DISCONNECT. Packets that are ready together leave together, and {@code left} hears how many of them
     * were publications at QoS 0.
     */
    void writeTo(BrokerSocket socket, IntConsumer left) throws IOException, InterruptedException {
        while (awaitPacket()) {
            int atQos0 = 0;
            for (Encoded packet = next(); packet != null; packet = next()) {
                socket.write(packet);
                atQos0 += isAtQos0(packet) ? 1 : 0;
            }
            socket.flush();
            left.accept(atQos0);
        }
        socket.write(disconnect);
        socket.flush();
    }

    private synchronized boolean awaitPacket() throws InterruptedException {
        while (!closed && !hasPacket()) {
            wait();
        }
        return hasPacket();
    }

    private boolean hasPacket() {
        return !control.isEmpty() || (quota > 0 && !publications.isEmpty());
    }

    private synchronized @Nullable Encoded next() {
        if (!control.isEmpty() || !hasPacket()) {
            return control.poll();
        }
        Encoded publication = publications.remove();
        quota -= isAtQos0(publication) ? 0 : 1;
        return publication;
    }

    private static boolean isAtQos0(Encoded packet) {
        return (packet.head()[0] & TYPE_AND_QOS) == Packet.PUBLISH << 4;
    }

    private static Encoded bare(int... values) {
        byte[] head = new byte[values.length];
        for (int i = 0; i < head.length; i++) {
            head[i] = (byte) values[i];
        }
        return new Encoded(head, new byte[0]);
    }
}
