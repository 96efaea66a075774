package org.ubipri.prisec.selection.internal.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.selection.internal.cost.Timing;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.suite.Suite;

/** One run of a plan. Suites alternate, so that other load or a hot processor slows them all alike. */
public final class BenchmarkRun {
    /** A just-in-time compiler counts calls, not bytes, so warming up takes many small messages. */
    private static final int WARM_UP_CALLS = 20_000;

    private static final int CALLS_PER_PASS = 500;
    private static final int LARGE_BYTES = 128 << 10;

    /** On a slow or busy device, warming up stops after this many times its least duration. */
    private static final int WARM_UP_MOST_MULTIPLE = 10;

    private static final int WARM_UP_PERCENT = 15;
    private static final byte[] EMPTY = new byte[0];
    /** With the header, this topic makes the 16 bytes of associated data that the PRISEC paper used. */
    private static final String TOPIC = "bench/run";

    private static final long KEY_ID = 1;
    /** From here on every counter takes four bytes. */
    private static final long FIRST_COUNTER = 1 << 21;

    private final BenchmarkPlan plan;
    private final IntConsumer progress;
    private final Map<Integer, byte[]> payloads = new HashMap<>();
    private final List<SuiteTimer> timers = new ArrayList<>();
    private int percentDone = -1;

    public BenchmarkRun(BenchmarkPlan plan, IntConsumer progress) {
        this.plan = plan;
        this.progress = progress;
        int smallest = Collections.min(plan.sizes());
        for (Suite suite : plan.suites()) {
            if (smallest <= suite.maxPayloadBytes()) {
                timers.add(new SuiteTimer(suite));
            }
        }
        if (timers.isEmpty()) {
            throw new InvalidInputException(
                    "bytes", "none of these suites seals " + smallest + " bytes; CCM stops at 65535");
        }
    }

    public List<Timing> measure() throws InterruptedException {
        warmUp();
        long start = System.nanoTime();
        double done = 0;
        for (int round = 1; done < 1; round++) {
            for (SuiteTimer timer : timers) {
                report(WARM_UP_PERCENT + (int) (done * (100 - WARM_UP_PERCENT)));
                timer.timeEverything();
            }
            double elapsed = (double) (System.nanoTime() - start) + 1;
            done = Math.max(
                    Math.min(
                            (double) round / plan.rounds(),
                            elapsed / plan.shortest().toNanos()),
                    elapsed / plan.longest().toNanos());
        }
        report(100);
        List<Timing> timings = new ArrayList<>();
        timers.forEach(timer -> timer.addTimings(timings));
        return timings;
    }

    /**
     * The compiler works beside this thread and gets about as much of the processor, so the least duration goes by the
     * plan's clock. Timed too early, AES-GCM runs without its AES instructions and looks twenty times slower.
     */
    private void warmUp() throws InterruptedException {
        double least = (double) plan.warmUp().toNanos();
        long start = plan.clock().getAsLong();
        long wallStart = System.nanoTime();
        double done = 0;
        for (int calls = CALLS_PER_PASS; done < 1; calls += CALLS_PER_PASS) {
            for (SuiteTimer timer : timers) {
                report((int) (done * WARM_UP_PERCENT));
                timer.exercise();
            }
            done = Math.max(
                    Math.min(
                            (double) calls / WARM_UP_CALLS,
                            (double) (plan.clock().getAsLong() - start) / least),
                    (double) (System.nanoTime() - wallStart) / least / WARM_UP_MOST_MULTIPLE);
        }
    }

    private void report(int percent) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("the benchmark was stopped");
        }
        if (percent > percentDone) {
            percentDone = percent;
            progress.accept(percent);
        }
    }

    private byte[] payload(int bytes) {
        return payloads.computeIfAbsent(bytes, size -> {
            byte[] payload = new byte[size];
            new Random(size).nextBytes(payload);
            return payload;
        });
    }

    private static String runtime() {
        return "PRISEC on " + System.getProperty("java.vm.name") + " " + System.getProperty("java.version") + " ("
                + System.getProperty("os.arch") + ")";
    }

    private record Cell(int bytes, Stopwatch seal, Stopwatch open) {}

    /** Seals and opens under one throwaway key, by the same calls as real messages. */
    private final class SuiteTimer {
        private final Suite suite;
        private final KeyMaterial key;
        private final MessageCipher cipher;
        private final List<Cell> cells = new ArrayList<>();
        private final Stopwatch withSetup = new Stopwatch(plan.clock());
        private final Stopwatch withoutSetup = new Stopwatch(plan.clock());
        private long counter = FIRST_COUNTER;

        SuiteTimer(Suite suite) {
            this.suite = suite;
            key = KeyMaterial.random(suite.keyBits());
            cipher = new MessageCipher(KEY_ID, suite, key);
            for (int bytes : plan.sizes()) {
                if (bytes <= suite.maxPayloadBytes()) {
                    cells.add(new Cell(bytes, new Stopwatch(plan.clock()), new Stopwatch(plan.clock())));
                }
            }
        }

        void exercise() {
            // Code that was compiled for small messages alone is thrown away at the first large one.
            open(seal(
                    cipher,
                    payload(Math.min(LARGE_BYTES, cells.get(cells.size() - 1).bytes()))));
            for (int call = 0; call < CALLS_PER_PASS; call++) {
                open(seal(cipher, payload(call % 8 == 0 ? 2048 : 16 + call % 50)));
            }
        }

        void timeEverything() {
            for (Cell cell : cells) {
                byte[] payload = payload(cell.bytes());
                byte[][] sealed = new byte[1][];
                cell.seal().run(() -> sealed[0] = seal(cipher, payload));
                cell.open().run(() -> open(sealed[0]));
            }
            // Some ciphers prepare their key at the first message, so set-up cannot be timed without one.
            withSetup.run(() -> seal(new MessageCipher(KEY_ID, suite, key), EMPTY));
            withoutSetup.run(() -> seal(cipher, EMPTY));
        }

        void addTimings(List<Timing> timings) {
            double setup = Math.max(0, Math.rint(withSetup.nanos(false) - withoutSetup.nanos(false)));
            for (Cell cell : cells) {
                timings.add(new Timing(
                        suite,
                        cell.bytes(),
                        cell.seal().nanos(plan.mean()),
                        cell.open().nanos(plan.mean()),
                        setup,
                        runtime()));
            }
        }

        private byte[] seal(MessageCipher sealer, byte[] payload) {
            return sealer.seal(MessageType.LIVE, counter++, 0, TOPIC, MessageCipher.NO_BINDING, payload);
        }

        private byte[] open(byte[] frame) {
            try {
                return cipher.open(Envelope.parse(frame), TOPIC, MessageCipher.NO_BINDING);
            } catch (BadFrameException e) {
                throw new IllegalStateException(suite + " cannot open what it sealed; run prisec selftest", e);
            }
        }
    }
}
