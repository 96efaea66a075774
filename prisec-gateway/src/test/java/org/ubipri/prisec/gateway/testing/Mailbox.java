package org.ubipri.prisec.gateway.testing;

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
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.broker.Broker;

/** Collects messages as {@code topic=payload}. A test shows that one never came by waiting for a later one. */
public final class Mailbox implements Broker.Receiver {
    public static final String GAP = "a gap";

    private static final int PATIENCE_SECONDS = 60;

    private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();

    public static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    public static Mailbox subscribe(PrisecClient client, String filter) {
        Mailbox mailbox = new Mailbox();
        client.subscribe(filter, message -> mailbox.receive(message.topic(), message.payload(), message.retained()));
        return mailbox;
    }

    /** A receiver that also notes each gap, as {@link #GAP}. */
    public static Broker.Receiver into(Mailbox mailbox) {
        return new Broker.Receiver() {
            @Override
            public void receive(String topic, byte[] payload) {
                mailbox.receive(topic, payload);
            }

            @Override
            public void missed() {
                mailbox.add(GAP);
            }
        };
    }

    public static ConditionFactory eventually() {
        return Awaitility.await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(PATIENCE_SECONDS));
    }

    @Override
    public void receive(String topic, byte[] payload) {
        receive(topic, payload, false);
    }

    public void receive(String topic, byte[] payload, boolean retained) {
        add(topic + "=" + new String(payload, UTF_8) + (retained ? " retained" : ""));
    }

    public void add(String message) {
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

    public boolean isEmpty() {
        return messages.isEmpty();
    }
}
