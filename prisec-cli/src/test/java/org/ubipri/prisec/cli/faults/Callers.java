package org.ubipri.prisec.cli.faults;

import static org.ubipri.prisec.cli.faults.Victim.eventually;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.LockSupport;
import org.ubipri.prisec.gateway.testing.RawLink;

/** Threads that change the site and ask for keys as fast as a gateway answers, and carry on when it fails. */
final class Callers implements AutoCloseable {
    static final String NO_ANSWER = "no answer";

    private static final int ADMINISTRATORS = 4;
    private static final int ASKERS = 2;

    private final Ledger ledger;
    private final Map<String, Integer> failures = new ConcurrentSkipListMap<>();
    private final Set<Story> open = ConcurrentHashMap.newKeySet();
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean closed;

    Callers(Ledger ledger, Random random) {
        this.ledger = ledger;
        for (int i = 0; i < ASKERS; i++) {
            Story story = begin();
            story.enrol();
            threads.add(repeating(story::askForKey));
        }
        for (int i = 0; i < ADMINISTRATORS; i++) {
            Random own = new Random(random.nextLong());
            threads.add(repeating(() -> tell(own)));
        }
        threads.forEach(Thread::start);
    }

    /** Waits until this many more changes, and some more keys, have been acknowledged. */
    void awaitProgress(int changes) {
        long wanted = ledger.changes.sum() + changes;
        long keys = ledger.keys();
        eventually("acknowledgements").until(() -> ledger.changes.sum() >= wanted && ledger.keys() > keys);
    }

    /** How often each kind of failure was met. */
    Map<String, Integer> failures() {
        return failures;
    }

    @Override
    public void close() throws InterruptedException {
        closed = true;
        for (Thread thread : threads) {
            while (thread.isAlive()) {
                open.forEach(Story::close);
                thread.join(10);
            }
        }
    }

    private Story begin() {
        Story story = ledger.newStory();
        open.add(story);
        return story;
    }

    private void tell(Random random) {
        Story story = begin();
        try (story) {
            story.enrol();
            for (int left = 1 + random.nextInt(3); left > 0; left--) {
                story.askForKey();
            }
            if (random.nextInt(4) == 0) {
                story.saveChannel("GUEST");
                story.saveChannel("ADMIN");
                if (random.nextBoolean()) {
                    story.deleteChannel();
                }
            }
            story.end(random);
        } finally {
            open.remove(story);
        }
    }

    private Thread repeating(Runnable step) {
        return new Thread(() -> {
            while (!closed) {
                try {
                    step.run();
                } catch (RuntimeException e) {
                    failures.merge(kindOf(e), 1, Integer::sum);
                    LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
                }
            }
        });
    }

    private static String kindOf(RuntimeException failure) {
        if (failure instanceof RawLink.TurnedAway away) {
            return "link " + away.code.text;
        }
        if (failure instanceof UncheckedIOException) {
            return NO_ANSWER;
        }
        return failure instanceof Story.Refused ? failure.getMessage() : failure.toString();
    }
}
