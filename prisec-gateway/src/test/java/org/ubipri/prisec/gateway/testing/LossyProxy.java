package org.ubipri.prisec.gateway.testing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Stands between one client and a server on loopback, and by a seed mistreats their datagrams. */
public final class LossyProxy implements AutoCloseable {
    private static final int LONGER_THAN_HEADERS = 48;

    /**
     * Each datagram meets at most one of these. A late one, or a second copy, waits for up to {@code delayMillis}. Only
     * the server's are garbled, in their last byte.
     */
    public record Weather(int lostPercent, int doubledPercent, int latePercent, int garbledPercent, int delayMillis) {
        public static final Weather FAIR = new Weather(0, 0, 0, 0, 0);
    }

    public final AtomicInteger carried = new AtomicInteger();
    public final AtomicInteger lost = new AtomicInteger();
    public final AtomicInteger lostOnTheWayUp = new AtomicInteger();
    public final AtomicInteger doubled = new AtomicInteger();
    public final AtomicInteger late = new AtomicInteger();
    public final AtomicInteger garbled = new AtomicInteger();

    /** Those that arrived behind a later one in the same direction. */
    public final AtomicInteger overtaken = new AtomicInteger();

    private final DatagramSocket socket = new DatagramSocket(new InetSocketAddress("127.0.0.1", 0));
    private final SocketAddress server;
    private final Random random;
    private final AtomicLong newestUp = new AtomicLong();
    private final AtomicLong newestDown = new AtomicLong();
    private volatile Weather weather;

    public LossyProxy(int serverPort, long seed, Weather weather) throws IOException {
        this.server = new InetSocketAddress("127.0.0.1", serverPort);
        this.random = new Random(seed);
        this.weather = weather;
        new Thread(this::relay, "lossy-proxy").start();
    }

    public int port() {
        return socket.getLocalPort();
    }

    public void turn(Weather next) {
        weather = next;
    }

    @Override
    public void close() {
        socket.close();
    }

    private void relay() {
        SocketAddress client = server;
        try {
            while (true) {
                DatagramPacket packet = new DatagramPacket(new byte[2048], 2048);
                socket.receive(packet);
                boolean fromServer = packet.getSocketAddress().equals(server);
                client = fromServer ? client : packet.getSocketAddress();
                packet.setSocketAddress(fromServer ? client : server);
                carry(packet, fromServer, weather);
            }
        } catch (IOException closed) {
            socket.close();
        }
    }

    private void carry(DatagramPacket packet, boolean fromServer, Weather now) {
        long number = carried.incrementAndGet();
        Runnable send = () -> send(packet, number, fromServer ? newestDown : newestUp);
        int roll = random.nextInt(100) - now.lostPercent();
        if (roll < 0) {
            lost.incrementAndGet();
            lostOnTheWayUp.addAndGet(fromServer ? 0 : 1);
        } else if (roll < now.doubledPercent()) {
            doubled.incrementAndGet();
            send.run();
            later(send, now);
        } else if (roll < now.doubledPercent() + now.latePercent()) {
            late.incrementAndGet();
            later(send, now);
        } else {
            boolean unlucky = roll < now.doubledPercent() + now.latePercent() + now.garbledPercent();
            if (unlucky && fromServer && packet.getLength() >= LONGER_THAN_HEADERS) {
                garbled.incrementAndGet();
                packet.getData()[packet.getLength() - 1] ^= 1;
            }
            send.run();
        }
    }

    private void later(Runnable send, Weather now) {
        if (now.delayMillis() == 0) {
            send.run();
        } else {
            CompletableFuture.delayedExecutor(random.nextInt(now.delayMillis()), MILLISECONDS, Runnable::run)
                    .execute(send);
        }
    }

    private void send(DatagramPacket packet, long number, AtomicLong newest) {
        if (newest.accumulateAndGet(number, Math::max) > number) {
            overtaken.incrementAndGet();
        }
        try {
            socket.send(packet);
        } catch (IOException closed) {
            socket.close();
        }
    }
}
