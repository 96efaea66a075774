package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.BASIC;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;

/** What a program hears of its handlers' exceptions, and of rejections when it has no listener. */
class HandlerFailureTest {
    private final Logger log = Logger.getLogger(PrisecClient.class.getName());
    private final List<String> lines = new ArrayList<>();

    @BeforeEach
    void listen() {
        log.setFilter(line -> !lines.add(line.getMessage() + (line.getThrown() == null ? "" : " " + line.getThrown())));
    }

    @AfterEach
    void stopListening() {
        log.setFilter(null);
    }

    @Test
    void theLogNamesTopicAndWriterAndOnlyTheListenerGetsTheException() {
        Simulation home = new Simulation();
        home.channel("a", "a/#", "events", "");
        Peer reader = home.enter("reader", BASIC).listening("#");
        home.enter("oven", BASIC).send("a/x", "secret");
        RuntimeException thrown = new IllegalArgumentException("secret", new NumberFormatException("secret"));
        List<Object> heard = new ArrayList<>();
        ClientOptions options =
                ClientOptions.defaults().withHandlerFailures((message, e) -> heard.addAll(List.of(message, e)));
        Consumer<Message> failing = message -> {
            throw thrown;
        };

        new Application(Runnable::run, options)
                .deliver(reader.lastMessage(), () -> List.of(failing), () -> heard.add("acknowledged"));

        assertThat(heard).containsExactly(reader.lastMessage(), thrown, "acknowledged");
        assertThat(lines)
                .singleElement()
                .asString()
                .contains("IllegalArgumentException", "oven", "a/x")
                .doesNotContain("secret");
    }

    @Test
    void withoutAListenerAFloodOfRejectionsNeitherFillsTheLogNorHidesAGap() {
        Consumer<Rejection> listener = new RejectionLog(() -> 0);

        listener.accept(Rejected.message("a/twice", Reason.DUPLICATE));
        for (int i = 0; i < 1000; i++) {
            listener.accept(Rejected.message("a/x", Reason.REVOKED));
        }
        listener.accept(Rejected.gap("a/#", OptionalLong.of(1)));

        assertThat(lines).hasSize(102);
        assertThat(lines.get(0)).contains("REVOKED", "a/x");
        assertThat(lines.get(101)).contains("MISSED", "a/#", "1 message was lost", "899 more");
    }
}
