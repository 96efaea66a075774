package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.BASIC;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;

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

        new HandlerDispatcher(Runnable::run, options)
                .deliver(reader.lastMessage(), () -> List.of(failing), () -> heard.add("acknowledged"));

        assertThat(heard).containsExactly(reader.lastMessage(), thrown, "acknowledged");
        assertThat(lines)
                .singleElement()
                .asString()
                .contains("IllegalArgumentException", "oven", "a/x")
                .doesNotContain("secret");
    }
}
