package org.ubipri.prisec.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.testing.RawLink;

/** All that a gateway has acknowledged to its callers, to hold it to after a fault. Thread-safe. */
final class Ledger {
    final LongAdder changes = new LongAdder();
    final LongAdder shutOut = new LongAdder();

    private final Victim gateway;
    private final String reader;
    private final List<Story> stories = new ArrayList<>();
    private final Set<String> issued = ConcurrentHashMap.newKeySet();
    private final Queue<String> issuedTwice = new ConcurrentLinkedQueue<>();
    private final LongAdder keys = new LongAdder();
    private int checked;

    Ledger(Victim gateway) {
        this.gateway = gateway;
        gateway.openChannel("home", "home", "home/{writer}", "events");
        reader = gateway.enrol("auditor", "esp32", "home", "BASIC");
    }

    synchronized Story newStory() {
        Story story = new Story(gateway, this, "d" + stories.size());
        stories.add(story);
        return story;
    }

    void noteKeyId(long id) {
        note("key id " + id);
        keys.increment();
    }

    void noteDeviceNumber(String number) {
        note("device number " + number);
    }

    long keys() {
        return keys.sum();
    }

    /** Checks the stories that began since the last check. */
    synchronized void checkLatest() {
        Queue<Story> left = new ConcurrentLinkedQueue<>(stories.subList(checked, stories.size()));
        checked = stories.size();
        // Side by side, so that their requests share syncs.
        CompletableFuture<?> checks = CompletableFuture.allOf(Stream.generate(
                        () -> CompletableFuture.runAsync(() -> check(left), task -> new Thread(task).start()))
                .limit(4)
                .toArray(CompletableFuture<?>[]::new));
        assertAll(checks::join, () -> assertThat(issuedTwice).as("issued twice").isEmpty());
    }

    synchronized void checkAll() {
        checked = 0;
        checkLatest();
    }

    @Override
    public String toString() {
        return "%,d changes and %,d keys acknowledged, %,d devices shut out"
                .formatted(changes.sum(), keys(), shutOut.sum());
    }

    private void check(Queue<Story> left) {
        try (RawLink link = new RawLink(gateway.coapUrl(), reader)) {
            Stream.generate(left::poll).takeWhile(Objects::nonNull).forEach(story -> story.check(link));
        }
    }

    private void note(String what) {
        if (!issued.add(what)) {
            issuedTwice.add(what);
        }
    }
}
