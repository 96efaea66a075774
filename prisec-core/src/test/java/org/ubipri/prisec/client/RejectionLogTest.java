package org.ubipri.prisec.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.RejectionEvent;

class RejectionLogTest {
    private final Logger log = Logger.getLogger(PrisecClient.class.getName());
    private final List<String> lines = new ArrayList<>();

    @BeforeEach
    void listen() {
        log.setFilter(line -> !lines.add(line.getMessage()));
    }

    @AfterEach
    void stopListening() {
        log.setFilter(null);
    }

    @Test
    void withoutAListenerAFloodOfRejectionsNeitherFillsTheLogNorHidesAGap() {
        Consumer<Rejection> listener = new RejectionLog(() -> 0);

        listener.accept(RejectionEvent.message("a/twice", Reason.DUPLICATE));
        for (int i = 0; i < 1000; i++) {
            listener.accept(RejectionEvent.message("a/x", Reason.REVOKED));
        }
        listener.accept(RejectionEvent.gap("a/#", OptionalLong.of(1)));

        assertThat(lines).hasSize(102);
        assertThat(lines.get(0)).contains("REVOKED", "a/x");
        assertThat(lines.get(101)).contains("MISSED", "a/#", "1 message was lost", "899 more");
    }
}
