package org.ubipri.prisec.gateway.broker;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.BrokerProbe;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * Asks a broker what it retains, one topic at a time. MQTT does not say when the answer comes, and it may queue behind
 * other messages. So the gateway then sends itself a message, which takes the same way. Thread-safe.
 */
final class MarkedLookup implements BrokerLines.RetainedSource {
    /** HiveMQ fetches a retained value on other threads, and when it is busy one mark can overtake that. */
    private static final int MARKS = 3;

    private final Duration timeout;
    private final Supplier<TapLane> opener;
    private volatile @Nullable TapLane lane;

    /** {@code opener} is asked at the first use. */
    MarkedLookup(Duration timeout, Supplier<TapLane> opener) {
        this.timeout = timeout;
        this.opener = opener;
    }

    static PrisecException withoutEchoes(Endpoint endpoint) {
        return new PrisecException(
                Reason.BROKER_REFUSED,
                "on one connection the gateway must send messages to itself, which the broker at " + endpoint.address()
                        + " does not return; let its login publish and subscribe to " + BrokerProbe.OWN_TOPICS + "+");
    }

    @Override
    public synchronized byte[] head(String topic) {
        TapLane asking = lane;
        if (asking == null) {
            asking = opener.get();
            lane = asking;
        }
        String mark = BrokerProbe.OWN_TOPICS + BrokerSession.randomId("prisec-m");
        AtomicReference<byte[]> head = new AtomicReference<>(new byte[0]);
        BlockingQueue<Boolean> marks = new LinkedBlockingQueue<>();
        TapLanes taps = new LentLane(asking);
        try (Broker.Tap value = taps.tap(LaneTap.ofRetained(
                        TopicFilter.parse(topic),
                        (same, payload) -> head.set(
                                Arrays.copyOf(payload, Math.min(Envelope.MAX_OVERHEAD_BYTES, payload.length)))));
                Broker.Tap end = taps.tap(new LaneTap("", TopicFilter.parse(mark), into(marks)))) {
            for (int sent = 0; sent < MARKS && requireNonNull(head.get()).length == 0; sent++) {
                asking.line().publish(mark, new byte[0], false, taken -> {
                    if (!taken) {
                        marks.add(false);
                    }
                });
                awaitMark(marks);
            }
            return requireNonNull(head.get());
        }
    }

    private void awaitMark(BlockingQueue<Boolean> marks) {
        try {
            if (Boolean.TRUE.equals(marks.poll(timeout.toMillis(), MILLISECONDS))) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new PrisecException(Reason.UNREACHABLE, "the broker did not say what it retains");
    }

    private static Broker.Receiver into(BlockingQueue<Boolean> marks) {
        return new Broker.Receiver() {
            @Override
            public void receive(String topic, byte[] payload) {
                marks.add(true);
            }

            @Override
            public void missed() {
                marks.add(false);
            }
        };
    }

    @Override
    public void close() {
        TapLane last = lane;
        if (last != null) {
            last.close();
        }
    }
}
