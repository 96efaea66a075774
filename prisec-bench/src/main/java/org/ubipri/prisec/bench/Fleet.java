package org.ubipri.prisec.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.spi.PolledWriter;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * Many writers, each a {@link PolledWriter} on a TCP connection of its own, driven by one thread. A thousand
 * whole clients have four thousand threads, and on a small machine would take the processor from the gateway that they
 * are to measure.
 */
final class Fleet {
    private static final long TICK_MILLIS = 100;

    private final Selector selector = Selector.open();
    private final List<Member> members = new ArrayList<>();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

    private record Member(PolledWriter writer, FleetConnection connection) {}

    /** Returns once all are connected. */
    Fleet(InetSocketAddress broker, List<Credentials> devices) throws IOException {
        for (Credentials device : devices) {
            FleetConnection connection = new FleetConnection(broker, device.device());
            Member member = new Member(new PolledWriter(device, connection), connection);
            members.add(member);
            connection.socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, member);
        }
        DaemonThreads.named("fleet").newThread(this::run).start();
    }

    Delivery publishAsync(int writer, String topic, byte[] payload) {
        PolledWriter member = members.get(writer).writer();
        Delivery delivery = member.publishAsync(topic, payload);
        tasks.add(member::poll);
        selector.wakeup();
        return delivery;
    }

    private void run() {
        long nextTick = 0;
        while (true) {
            try {
                selector.select(key -> receive((Member) key.attachment()), TICK_MILLIS);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            while (!tasks.isEmpty()) {
                tasks.remove().run();
            }
            if (System.currentTimeMillis() >= nextTick) {
                nextTick = System.currentTimeMillis() + TICK_MILLIS;
                members.forEach(member -> member.writer().poll());
            }
        }
    }

    private static void receive(Member member) {
        member.connection().read(member.writer()::linkFrame);
        member.writer().poll();
    }
}
