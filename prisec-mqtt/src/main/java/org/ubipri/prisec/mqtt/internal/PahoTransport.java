package org.ubipri.prisec.mqtt.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.mqtt.spi.connection.OverflowNotice;
import org.ubipri.prisec.mqtt.spi.connection.RabbitMqTopics;
import org.ubipri.prisec.mqtt.spi.connection.Threads;
import org.ubipri.prisec.mqtt.spi.options.SendWindows;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.transport.Transport;
import org.ubipri.prisec.spi.transport.TransportListener;

/**
 * Carries a client's bytes on the application's one connection. Only the application's callback hears of a lost
 * connection, so this polls for it. Its state belongs to one thread, which holds no lock while it calls Paho.
 */
public final class PahoTransport implements Transport {
    private static final int REQUESTS_IN_FLIGHT = 2;
    private static final int MOST_WAITING_REQUESTS = 1024;
    private static final long POLL_MILLIS = 50;
    private static final long CLOSE_MILLIS = 2000;

    private final PahoClient paho;
    private final String up;
    private final String down;
    private final String prefix;
    private final long timeoutMillis;
    private final Queue<Once> unanswered = new ConcurrentLinkedQueue<>();
    private final Map<String, Long> droppedByTopic = new ConcurrentHashMap<>();
    private final ReceiveBuffer buffer =
            new ReceiveBuffer(() -> !unanswered.isEmpty(), topic -> droppedByTopic.merge(topic, 1L, Long::sum));
    private final ScheduledExecutorService thread = Threads.timer("prisec-paho");
    private final Thread feeder = Threads.daemon(
            "prisec-paho-feed", () -> buffer.feed((topic, envelope) -> inbox().message(topic, envelope, () -> {})));
    private final Map<String, FilterState> filters = new HashMap<>();
    private final Deque<byte[]> requests = new ArrayDeque<>();
    private int requestsInFlight;
    private boolean relinking;
    private volatile boolean linked;
    private volatile boolean rewritesDots;
    private volatile @Nullable TransportListener inbox;
    private volatile @Nullable Future<?> polls;
    private volatile @Nullable Object lastMessage;

    private static final class FilterState {
        final List<Runnable> waiting = new ArrayList<>();
        boolean asked;
        boolean inPlace;

        /** Whether the connection was lost since it was in place, and the application has yet to hear of that. */
        boolean interrupted;
    }

    /** Passes on the first outcome only. */
    private final class Once implements Consumer<Outcome> {
        private final Consumer<Outcome> done;

        Once(Consumer<Outcome> done) {
            this.done = done;
        }

        @Override
        public void accept(Outcome outcome) {
            if (unanswered.remove(this)) {
                done.accept(outcome);
            }
        }
    }

    public PahoTransport(PahoClient paho, String device, String prefix, ClientOptions options) {
        this.paho = paho;
        this.up = prefix + LinkTopics.up(device);
        this.down = prefix + LinkTopics.down(device);
        this.prefix = prefix;
        this.timeoutMillis = options.timeout().toMillis();
    }

    @Override
    public void connect(TransportListener newInbox) {
        inbox = newInbox;
        BlockingQueue<Outcome> answer = new ArrayBlockingQueue<>(1);
        paho.subscribe(down, this::linkFrameArrived, once(answer::add));
        Outcome outcome = null;
        try {
            outcome = answer.poll(timeoutMillis, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (outcome == Outcome.FORBIDDEN) {
            throw new PrisecException(
                    Reason.LOGIN_REFUSED,
                    "the broker does not let this login read " + Text.quote(down) + "; allow it in the broker's ACL");
        }
        if (outcome != Outcome.DELIVERED) {
            throw new PrisecException(
                    Reason.UNREACHABLE,
                    "the Paho client did not subscribe; wait until it is connected, and attach outside its callbacks");
        }
        linked = true;
        feeder.start();
        polls = thread.scheduleWithFixedDelay(this::poll, POLL_MILLIS, POLL_MILLIS, MILLISECONDS);
    }

    @Override
    public void checkTopic(String topic) {
        if (!paho.carries(topic)) {
            throw new InvalidInputException(Text.quote(topic)
                    + " has an emoji or another character that this Paho client refuses; use PrisecMqtt.connect");
        }
    }

    @Override
    public int sendWindow() {
        return SendWindows.PAHO_PUBLICATIONS;
    }

    @Override
    public void request(byte[] frame) {
        thread.execute(() -> {
            if (linked && requests.size() < MOST_WAITING_REQUESTS) {
                requests.add(frame);
                sendRequests();
            }
        });
    }

    @Override
    public void listen(String filter, byte[] frame) {
        request(frame);
    }

    @Override
    public void subscribe(String filter, Runnable active) {
        if (rewritesDots && RabbitMqTopics.areIn(filter)) {
            inbox().subscriptionRefused(filter, RabbitMqTopics.refusal(filter));
            return;
        }
        thread.execute(() -> {
            FilterState state = filters.computeIfAbsent(filter, absent -> new FilterState());
            state.waiting.add(active);
            advance(filter, state);
        });
    }

    @Override
    public void unsubscribe(String filter) {
        thread.execute(() -> {
            if (filters.remove(filter) != null) {
                paho.unsubscribe(prefix + filter, outcome -> {});
            }
        });
    }

    @Override
    public void publish(String topic, byte[] envelope, boolean retained, Consumer<Outcome> done) {
        if (rewritesDots && RabbitMqTopics.areIn(topic)) {
            done.accept(Outcome.refused(RabbitMqTopics.refusal(topic)));
            return;
        }
        // Paho could otherwise put it into the application's offline buffer, and send it under a key that has gone.
        if (linked && paho.isConnected()) {
            buffer.onPublication();
            paho.publish(prefix + topic, envelope, retained, once(done));
        } else {
            done.accept(Outcome.NOT_SENT);
        }
    }

    @Override
    public void close() {
        Future<?> polling = polls;
        if (polling != null) {
            polling.cancel(false);
        }
        feeder.interrupt();
        CountDownLatch gone = new CountDownLatch(1);
        thread.execute(() -> {
            linked = false;
            for (String filter : filters.keySet()) {
                paho.unsubscribe(prefix + filter, outcome -> {});
            }
            filters.clear();
            paho.unsubscribe(down, outcome -> gone.countDown());
        });
        try {
            gone.await(CLOSE_MILLIS, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void poll() {
        for (String topic : new ArrayList<>(droppedByTopic.keySet())) {
            inbox().missed(topic, OptionalLong.of(requireNonNull(droppedByTopic.remove(topic))));
        }
        if (!paho.isConnected()) {
            onConnectionLost();
        } else if (linked) {
            sendRequests();
        } else if (!relinking) {
            relinking = true;
            paho.subscribe(down, this::linkFrameArrived, later(this::relinked));
        }
    }

    private void onConnectionLost() {
        linked = false;
        requests.clear();
        for (FilterState state : filters.values()) {
            state.interrupted |= state.inPlace;
            state.inPlace = false;
        }
        for (Once each : new ArrayList<>(unanswered)) {
            each.accept(Outcome.LOST);
        }
    }

    private void relinked(Outcome outcome) {
        relinking = false;
        if (outcome == Outcome.DELIVERED) {
            linked = true;
            filters.forEach(this::advance);
            inbox().reconnected();
        }
    }

    private void advance(String filter, FilterState state) {
        if (state.inPlace) {
            if (state.interrupted) {
                state.interrupted = false;
                inbox().missed(filter, OptionalLong.empty());
            }
            state.waiting.forEach(Runnable::run);
            state.waiting.clear();
        } else if (linked && !state.asked) {
            state.asked = true;
            paho.subscribe(prefix + filter, this::messageArrived, later(outcome -> {
                state.asked = false;
                state.inPlace = linked && outcome == Outcome.DELIVERED;
                if (state.inPlace) {
                    advance(filter, state);
                } else if (outcome == Outcome.FORBIDDEN) {
                    state.waiting.clear();
                    inbox().subscriptionRefused(
                                    filter,
                                    new PrisecException(
                                            Reason.DENIED,
                                            "the broker refuses a subscription to " + Text.quote(filter)
                                                    + "; check its ACL"));
                }
            }));
        }
    }

    /** One that finds Paho's places taken waits for the next poll. */
    private void sendRequests() {
        while (requestsInFlight < REQUESTS_IN_FLIGHT && !requests.isEmpty() && paho.isConnected()) {
            byte[] frame = requests.remove();
            requestsInFlight++;
            buffer.expectReply(true);
            paho.publish(up, frame, false, later(outcome -> {
                requestsInFlight--;
                if (outcome == Outcome.NOT_SENT) {
                    requests.addFirst(frame);
                } else {
                    sendRequests();
                }
            }));
        }
    }

    @SuppressWarnings("unused") // as the listener has them
    private void linkFrameArrived(String topic, byte[] frame, Object message) {
        String overflowed = OverflowNotice.filterIn(frame);
        if (overflowed != null && overflowed.startsWith(prefix)) {
            inbox().missed(overflowed.substring(prefix.length()), OptionalLong.empty());
        } else if (RabbitMqTopics.isNotice(frame)) {
            rewritesDots = true;
        } else {
            buffer.expectReply(false);
            inbox().linkFrame(frame);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void messageArrived(String topic, byte[] envelope, Object message) throws InterruptedException {
        if (message != lastMessage && topic.startsWith(prefix)) {
            lastMessage = message;
            buffer.add(topic.substring(prefix.length()), envelope);
        }
    }

    private Consumer<Outcome> once(Consumer<Outcome> done) {
        Once once = new Once(done);
        unanswered.add(once);
        return once;
    }

    /** A packet that is lost shows a reconnection that was too quick to be seen. */
    private Consumer<Outcome> later(Consumer<Outcome> done) {
        return once(outcome -> thread.execute(() -> {
            done.accept(outcome);
            if (outcome == Outcome.LOST && linked) {
                onConnectionLost();
            }
        }));
    }

    private TransportListener inbox() {
        return requireNonNull(inbox);
    }
}
