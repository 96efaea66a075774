package org.ubipri.prisec.cli.faults;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;

/** One writer's numbered messages on one topic. Each payload follows from the seed, the topic and its number. */
final class Flow {
    private static final int LONGEST_USUAL_BYTES = 256;

    /** Three CoAP blocks. */
    private static final int RARE_BYTES = 2500;

    final String writer;
    final String topic;
    final String transport;

    private final PrisecClient client;
    private final BitSet acknowledged = new BitSet();
    private final Map<Reason, Integer> failures = new EnumMap<>(Reason.class);
    private final AtomicInteger sent = new AtomicInteger();

    Flow(String transport, String writer, PrisecClient client, String leaf) {
        this.transport = transport;
        this.writer = writer;
        this.client = client;
        this.topic = "soak/" + writer + "/" + leaf;
    }

    /** The result tells whether the message was acknowledged. One thread alone publishes. */
    CompletableFuture<Boolean> publish() {
        int number = sent.getAndIncrement();
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        client.publishAsync(topic, payload(number))
                .whenDone(
                        () -> outcome.complete(noteOutcome(number, null)),
                        failure -> outcome.complete(noteOutcome(number, failure.reason())));
        return outcome;
    }

    /** The number of the next message. */
    int sent() {
        return sent.get();
    }

    byte[] payload(int number) {
        SplittableRandom random = new SplittableRandom(((long) topic.hashCode() << 32 | number) ^ Victim.SEED);
        byte[] payload = new byte[random.nextInt(50) == 0 ? RARE_BYTES : random.nextInt(8, LONGEST_USUAL_BYTES)];
        random.nextBytes(payload);
        return ByteBuffer.wrap(payload).putInt(number).array();
    }

    synchronized BitSet acknowledged() {
        return (BitSet) acknowledged.clone();
    }

    synchronized Map<Reason, Integer> failures() {
        return Map.copyOf(failures);
    }

    private synchronized boolean noteOutcome(int number, Reason failure) {
        if (failure == null) {
            acknowledged.set(number);
        } else {
            failures.merge(failure, 1, Integer::sum);
        }
        return failure == null;
    }
}
