package org.ubipri.prisec.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.coap.CoapOptions;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.mqtt.spi.client.ClientSetup;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.spi.transport.TransportListener;

/** One device in the story: a real client, and what it has opened and rejected. */
final class DemoDevice {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    final String id;
    final String profile;
    final String protocol;

    private final BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
    private final BlockingQueue<Rejection> rejections = new LinkedBlockingQueue<>();
    private final PrisecClient client;
    private @Nullable TransportListener inbox;

    DemoDevice(String url, Credentials credentials, String profile) {
        this.id = credentials.device();
        this.profile = profile;
        ClientOptions options = ClientOptions.defaults().withTimeout(TIMEOUT).withRejections(rejections::add);
        if (BrokerAddress.hasBrokerScheme(url)) {
            ClientSetup.Connected connected = new ClientSetup(BrokerAddress.parse(url), options).connect(credentials);
            this.protocol = "MQTT";
            this.client = connected.client();
            this.inbox = connected.transport().inbox();
        } else {
            this.protocol = "CoAP";
            this.client =
                    PrisecCoap.connect(url, credentials, CoapOptions.defaults().withClient(options));
        }
    }

    void subscribe(String filter) {
        client.subscribe(filter, messages::add);
    }

    void publish(String topic, String text) {
        client.publish(topic, text.getBytes(UTF_8));
    }

    /** Hands it an envelope that the broker would have kept from it. */
    void overhear(String topic, byte[] envelope) throws InterruptedException {
        requireNonNull(inbox).message(topic, envelope, () -> {});
    }

    Message nextMessage() throws InterruptedException {
        return next(messages, "a message did not open for " + id);
    }

    Rejection nextRejection(String topic) throws InterruptedException {
        Rejection rejection;
        do {
            rejection = next(rejections, id + " was not refused " + topic);
        } while (!rejection.topic().equals(topic));
        return rejection;
    }

    boolean hasNothingUnread() {
        return messages.isEmpty();
    }

    void dropUnread() {
        messages.clear();
        rejections.clear();
    }

    void close() {
        client.close();
    }

    static <T> T next(BlockingQueue<T> queue, String otherwise) throws InterruptedException {
        T next = queue.poll(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        DemoChecks.require(next != null, otherwise);
        return requireNonNull(next);
    }
}
