package org.ubipri.prisec.gateway.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Collects messages as {@code topic=payload}. A test shows that one never came by waiting for a later one. */
public final class Mailbox implements Broker.Receiver {
    private static final int PATIENCE_SECONDS = 60;

    private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();

    public static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    public static ConditionFactory eventually() {
        return Awaitility.await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(PATIENCE_SECONDS));
    }

    @Override
    public void receive(String topic, byte[] payload) {
        receive(topic, payload, false);
    }

    void receive(String topic, byte[] payload, boolean retained) {
        add(topic + "=" + new String(payload, UTF_8) + (retained ? " retained" : ""));
    }

    void add(String message) {
        messages.add(message);
    }

    public String next() {
        try {
            String message = messages.poll(PATIENCE_SECONDS, SECONDS);
            assertThat(message).as("the next message").isNotNull();
            return message;
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public List<String> next(int count) {
        List<String> taken = new ArrayList<>();
        while (taken.size() < count) {
            taken.add(next());
        }
        return taken;
    }

    boolean isEmpty() {
        return messages.isEmpty();
    }
}
