package org.ubipri.prisec.cli.relay;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.AwaitedCompletion;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.mqtt.spi.connection.DropDetector;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.WatchedReceiver;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.mqtt.spi.options.SubscribeMode;
import org.ubipri.prisec.mqtt.spi.options.Will;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * The trusted broker. What is published here never comes back out of {@link #take}. The session is always clean, so
 * that no command waits at the broker to be sealed late. Thread-safe.
 */
final class PlainBroker {
    static final int MOST_WAITING = 1024;

    /** A broker that hangs up on a message, as for its size, must not hold up the rest for ever. */
    private static final int ATTEMPTS = 3;

    private final Endpoint endpoint;
    private final Filters filters;
    private final Consumer<String> report;
    private final @Nullable Will will;

    /** What stands in for a program's status while this broker is away. */
    private final @Nullable Will statusWhileAway;

    /** One client id, so that the will of a lost connection fires before the next begins. */
    private final BrokerSession session;

    private final ReconnectingConnection mqtt;
    private final BlockingQueue<PlainMessage> waiting = new ArrayBlockingQueue<>(MOST_WAITING);
    private volatile Runnable whenConnected = () -> {};
    private @Nullable Connected current;
    private boolean closed;

    /** A connection, and the echoes that are due on it. */
    private record Connected(Connection connection, Echoes echoes) {}

    PlainBroker(Endpoint endpoint, Filters filters, @Nullable Availability availability, Consumer<String> report) {
        this.session = endpoint.options().main();
        this.will = availability == null || availability.isCopied() ? null : availability.will();
        this.statusWhileAway = availability != null && availability.isCopied() ? availability.will() : null;
        this.endpoint = endpoint;
        this.filters = filters;
        this.report = report;
        this.mqtt = new ReconnectingConnection(this::connect, connection -> whenConnected.run());
    }

    /** {@code connected} hears of each connection, and must not block. */
    void open(Runnable connected) {
        whenConnected = connected;
        mqtt.open();
    }

    boolean isUp() {
        return mqtt.current() != null;
    }

    /** What has arrived, in order; nothing if a second passes first. */
    List<PlainMessage> take() throws InterruptedException {
        List<PlainMessage> batch = new ArrayList<>();
        PlainMessage first = waiting.poll(1, SECONDS);
        if (first != null) {
            batch.add(first);
            waiting.drainTo(batch, MOST_WAITING - 1);
        }
        return batch;
    }

    /**
     * Returns once the broker has the message or has refused it, however long the broker is away. {@code refusal} is
     * asked at the last moment why it must not go after all.
     */
    void publish(String topic, byte[] payload, boolean retained, Supplier<Optional<Reason>> refusal) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Connected present = awaitConnection();
            if (present == null) {
                return;
            }
            Reason reason = refusal.get().orElse(null);
            if (reason != null) {
                report.accept("not relayed: " + reason + " on " + Text.quote(topic) + ": " + reason.explanation());
                return;
            }
            if (!present.connection().keepsRetainFlags() && filters.match(topic)) {
                present.echoes().expect(topic, payload);
            }
            if (send(present.connection(), topic, payload, retained)) {
                return;
            }
            if (present.connection().isOpen()) {
                break;
            }
        }
        report.accept("not relayed: " + endpoint.address() + " does not take a message on " + Text.quote(topic)
                + "; check its ACL and its limit on size");
    }

    /** Returns whether the broker has answered. A refusal is reported. */
    private boolean send(Connection connection, String topic, byte[] payload, boolean retained) {
        AwaitedCompletion answer = new AwaitedCompletion();
        connection.publish(topic, payload, retained, answer);
        boolean agreed = answer.join();
        PrisecException refusal = answer.refusal();
        if (refusal != null) {
            report.accept("not relayed: " + refusal.getMessage());
        }
        return agreed || refusal != null;
    }

    /** Never blocks, and does nothing while the broker is away. */
    void announce(String topic, byte[] payload) {
        mqtt.publish(topic, payload, true, agreed -> {});
    }

    void close() {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        mqtt.close();
    }

    /** Null once closed. */
    private synchronized @Nullable Connected awaitConnection() {
        try {
            while (!closed && (current == null || !current.connection().isOpen())) {
                wait();
            }
            return closed ? null : current;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return null;
        }
    }

    private Connection connect() {
        noteLoss();
        Echoes echoes = new Echoes();
        CompletableFuture<Boolean> keepsFlags = new CompletableFuture<>();
        Connection.Receiver receiver = new WatchedReceiver(
                arrival -> receive(arrival, keepsFlags.join(), echoes), new DropDetector(this::reportDrops));
        Connection connection = Connection.openSession(endpoint, session, will, receiver);
        keepsFlags.complete(connection.keepsRetainFlags());
        try {
            for (TopicFilter filter : filters.each()) {
                subscribe(connection, filter.toString());
            }
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
        synchronized (this) {
            current = new Connected(connection, echoes);
            notifyAll();
        }
        return connection;
    }

    /** The status takes its turn among the messages, so that the program's own replaces it once the broker is back. */
    private void noteLoss() {
        synchronized (this) {
            if (current == null) {
                return;
            }
            current = null;
        }
        try {
            if (statusWhileAway != null) {
                waiting.put(new PlainMessage(
                        statusWhileAway.topic(),
                        statusWhileAway.payload(),
                        PlainMessage.Kind.STORED,
                        System.nanoTime()));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void reportDrops(OptionalLong count) {
        report.accept(
                "not relayed: " + endpoint.address() + " dropped " + (count.isPresent() ? count.getAsLong() : "some")
                        + " messages from a full queue; lengthen it (Mosquitto: max_queued_messages)");
    }

    private static void subscribe(Connection connection, String filter) {
        if (connection.keepsRetainFlags()) {
            connection.subscribe(filter, SubscribeMode.AS_PUBLISHED, agreed -> {});
            connection.subscribeAndWait(filter, SubscribeMode.LIVE_FROM_NOW);
        } else {
            connection.subscribeAndWait(filter);
        }
    }

    /** Acknowledges first, so that messages grow old here, where their age is known, and not at the broker. */
    private void receive(Arrival arrival, boolean keepsFlags, Echoes echoes) throws InterruptedException {
        arrival.acknowledge().run();
        PlainMessage.Kind kind;
        if (arrival.retained()) {
            kind = arrival.stored() ? PlainMessage.Kind.STORED : PlainMessage.Kind.RETAINED;
        } else if (keepsFlags) {
            kind = PlainMessage.Kind.PASSING;
        } else if (echoes.take(arrival.topic(), arrival.payload())) {
            return;
        } else {
            kind = PlainMessage.Kind.UNKNOWN;
        }
        if (filters.match(arrival.topic())) {
            waiting.put(new PlainMessage(arrival.topic(), arrival.payload(), kind, System.nanoTime()));
        }
    }
}
