package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when the {@link PacketIdGaps} of one session's connections mean that the broker has dropped messages. Time
 * cannot tell, because a queue stands still for as long as a handler blocks. But a broker sends the head of its queue
 * once everything before that has been acknowledged. So after a jump this waits for those acknowledgements, and pings. If
 * the answer comes before any late message does, the skipped ones are not in the queue. Thread-safe.
 */
public final class DropDetector {
    /** How long to wait for messages that later ones have overtaken. Those that lack a handler may wait for ever. */
    private static final int PATIENCE_SECONDS = 30;

    private final Consumer<OptionalLong> dropped;
    private final Consumer<Runnable> afterPatience;
    private PacketIdGaps ids = new PacketIdGaps();
    private @Nullable Deliveries current;

    /** False if the skipped ids may be of messages that an earlier process acknowledged out of order. */
    private boolean countable = true;

    /** {@code dropped} hears how many messages were lost, if that is known. */
    @SuppressWarnings("FutureReturnValueIgnored") // it does nothing once its check has ended
    public DropDetector(Consumer<OptionalLong> dropped) {
        this(dropped, task -> Threads.TIMER.schedule(task, PATIENCE_SECONDS, SECONDS));
    }

    DropDetector(Consumer<OptionalLong> dropped, Consumer<Runnable> afterPatience) {
        this.dropped = dropped;
        this.afterPatience = afterPatience;
    }

    /**
     * A check that the last connection left unfinished goes on if the session was {@code resumed}. If it was not, its
     * owner reports a gap anyway.
     *
     * @param ping sends a ping behind the acknowledgements, and runs its argument at the answer
     * @param spare says how many ids the last delivery may have used up beside its own
     */
    synchronized Deliveries connected(boolean resumed, Consumer<Runnable> ping, IntSupplier spare) {
        if (!resumed) {
            startOver();
        }
        Deliveries fresh = new Deliveries(ping, spare);
        current = fresh;
        fresh.checkIfSkipped();
        return fresh;
    }

    /** Reports what can no longer be checked. */
    public void close() {
        boolean unresolved;
        synchronized (this) {
            current = null;
            unresolved = startOver();
        }
        if (unresolved) {
            dropped.accept(OptionalLong.empty());
        }
    }

    /** Returns whether messages may have been lost. */
    private boolean startOver() {
        boolean unresolved = ids.hasSuspects();
        ids = new PacketIdGaps();
        countable = true;
        return unresolved;
    }

    /** The wait for the acknowledgements of the deliveries up to the number {@code newest}, and then for a ping. */
    private static final class Check {
        final long newest;
        int awaited;
        boolean pinged;
        boolean timed;

        Check(long newest, int awaited) {
            this.newest = newest;
            this.awaited = awaited;
        }
    }

    /** One connection's deliveries at QoS 1. They count for nothing once there is a later connection. */
    @SuppressWarnings("ReferenceEquality") // connections and checks are compared by identity
    final class Deliveries {
        private final Consumer<Runnable> ping;
        private final IntSupplier spare;
        private long count;
        private long newestAcknowledged;
        private int unacknowledged;
        private boolean continued;
        private boolean afterRedelivery;
        private @Nullable Check check;

        private Deliveries(Consumer<Runnable> ping, IntSupplier spare) {
            this.ping = ping;
            this.spare = spare;
        }

        /** Returns what to run in place of {@code acknowledge}. */
        Runnable add(int id, boolean redelivered, Runnable acknowledge) {
            boolean unresolved = false;
            long number;
            synchronized (DropDetector.this) {
                if (current != this) {
                    return acknowledge;
                }
                number = ++count;
                unacknowledged++;
                if (number == 1) {
                    continued = ids.continuesWith(id, redelivered);
                    unresolved = !continued && startOver();
                }
                note(id, redelivered);
            }
            if (unresolved) {
                dropped.accept(OptionalLong.empty());
            }
            return () -> {
                acknowledge.run();
                acknowledged(number);
            };
        }

        private void note(int id, boolean redelivered) {
            boolean inOrder = ids.follows(id);
            boolean late = ids.add(id, redelivered, inOrder ? 0 : spare.getAsInt());
            countable &= inOrder || continued || !afterRedelivery || !ids.hasSuspects();
            afterRedelivery = redelivered;
            if (late || redelivered || check == null) {
                checkIfSkipped();
            }
        }

        private void checkIfSkipped() {
            check = ids.hasSkipped() ? new Check(count, unacknowledged) : null;
            if (check != null) {
                ids.beginCheck();
                advance(check);
            }
        }

        private void acknowledged(long number) {
            synchronized (DropDetector.this) {
                unacknowledged--;
                newestAcknowledged = Math.max(newestAcknowledged, number);
                Check waiting = check;
                if (waiting != null) {
                    waiting.awaited -= number <= waiting.newest ? 1 : 0;
                    advance(waiting);
                }
            }
        }

        private void advance(Check waiting) {
            if (waiting.awaited == 0 && !waiting.pinged) {
                waiting.pinged = true;
                ping.accept(() -> answered(waiting));
            } else if (waiting.awaited > 0 && newestAcknowledged >= waiting.newest && !waiting.timed) {
                waiting.timed = true;
                afterPatience.accept(() -> ping.accept(() -> answered(waiting)));
            }
        }

        private void answered(Check asked) {
            int lost;
            boolean counted;
            synchronized (DropDetector.this) {
                if (current != this || check != asked) {
                    return;
                }
                lost = ids.endCheck(spare.getAsInt());
                counted = countable;
                countable |= !ids.hasSuspects();
                checkIfSkipped();
            }
            if (lost > 0) {
                dropped.accept(counted ? OptionalLong.of(lost) : OptionalLong.empty());
            }
        }
    }
}
