package org.ubipri.prisec.client.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;

/**
 * Many writers, each the client's own {@link ClientSession} on a TCP connection of its own, driven by one thread. A thousand
 * whole clients have four thousand threads, and on a small machine would take the processor from the gateway that they
 * are to measure. It is in this package to reach the session.
 */
public final class Fleet {
    private static final long TICK_MILLIS = 100;

    private final Selector selector = Selector.open();
    private final List<Member> members = new ArrayList<>();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

    private record Member(ClientSession session, FleetConnection connection, Queue<Runnable> own) {
        void step(Runnable event) {
            session.readClock();
            event.run();
            do {
                while (!own.isEmpty()) {
                    own.remove().run();
                }
                session.advance();
            } while (!own.isEmpty());
        }
    }

    /** Returns once all are connected. */
    public Fleet(InetSocketAddress broker, List<Credentials> devices) throws IOException {
        for (Credentials device : devices) {
            FleetConnection connection = new FleetConnection(broker, device.device());
            Queue<Runnable> own = new ArrayDeque<>();
            ClientSession session = new ClientSession(
                    DeviceSecrets.of(device), ClientOptions.defaults(), connection, own::add, Runnable::run);
            Member member = new Member(session, connection, own);
            members.add(member);
            connection.socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, member);
        }
        Thread thread = new Thread(this::run, "fleet");
        thread.setDaemon(true);
        thread.start();
    }

    public Delivery publishAsync(int writer, String topic, byte[] payload) {
        Member member = members.get(writer);
        Outgoing message = new Outgoing(topic, payload, Outgoing.Kind.PLAIN);
        tasks.add(() -> member.step(() -> member.session().writer.add(message)));
        selector.wakeup();
        return message.outcome;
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
                members.forEach(member -> member.step(() -> {}));
            }
        }
    }

    private static void receive(Member member) {
        member.step(() -> member.connection().read(member.session()::onLinkFrame));
    }
}
