package org.ubipri.prisec.gateway.web.limits;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.memory.Allowance;
import org.ubipri.prisec.gateway.memory.MemoryBudget;
import org.ubipri.prisec.keys.spi.link.HeapPlan;

/**
 * The memory of REST calls, counted in bytes. Bodies that arrive and responses that leave move at the caller's pace, and
 * each have an allowance of their own. Parsing comes from the {@link MemoryBudget}, which the other protocols share. A
 * call takes from each at most once, so no two calls wait for each other.
 */
public final class BodyMemory {
    /** The most that a byte of JSON becomes while it is parsed and acted on, as in {@code [0,0,0]}. */
    private static final int JSON_GROWTH = 128;

    /** The same for a file: YAML's nodes are copied into a tree, and each device may get credentials. */
    private static final int FILE_GROWTH = 512;

    /** The report on a file is far shorter than the tree that was made of it. */
    private static final int REPORT_GROWTH = FILE_GROWTH / 3;

    private static final String BODIES_FULL = "other bodies fill their share of the gateway's heap";
    private static final String HEAP_FULL = "other large messages are using the gateway's heap";

    private final Allowance receiving;
    private final Allowance responding;
    private final Allowance parsing;

    /** REST has one place in the queue that all protocols share. */
    private final Allowance placeInSharedQueue = new Allowance(1);

    private final Allowance oneExportAtATime = new Allowance(1);

    public BodyMemory(HeapPlan plan, MemoryBudget budget) {
        receiving = new Allowance(plan.restBodyBytes());
        responding = new Allowance(plan.restAnswerBytes());
        parsing = budget.incoming();
    }

    /** What one call holds. Closing gives it back. */
    public final class Reservation implements AutoCloseable {
        private final TokenConcurrency.Permit permit;
        private Allowance.@Nullable Claim body;
        private Allowance.@Nullable Claim tree;
        private Allowance.@Nullable Claim response;

        public Reservation(TokenConcurrency.Permit permit) {
            this.permit = permit;
        }

        void forBody(long bytes) {
            body = take(receiving, bytes, BODIES_FULL);
        }

        /** Gives back what a body of unknown length did not need. */
        void shrinkBodyTo(long bytes) {
            requireNonNull(body).shrinkTo(bytes);
        }

        /** The response must be no longer than the body, whose memory it takes over. */
        void forJson(int length) {
            forParsing((long) length * JSON_GROWTH);
        }

        void forFile(int length) {
            response = take(responding, (long) length * REPORT_GROWTH, BODIES_FULL);
            forParsing((long) length * FILE_GROWTH);
        }

        void forParsing(long bytes) {
            tree = permit.inRotation(parsing, HEAP_FULL, () -> {
                Allowance.Claim place = permit.await(placeInSharedQueue, 1, HEAP_FULL);
                try {
                    return permit.await(parsing, bytes, HEAP_FULL);
                } finally {
                    place.close();
                }
            });
        }

        /** For a response whose length is known only once it is made. One is made at a time, and then waits for room. */
        byte[] forExport(Supplier<byte[]> export) {
            Allowance.Claim alone = take(oneExportAtATime, 1, "other long answers are being made");
            try {
                forParsing(Long.MAX_VALUE);
                byte[] bytes = export.get();
                releaseShared();
                response = take(responding, bytes.length, BODIES_FULL);
                return bytes;
            } finally {
                alone.close();
            }
        }

        /** Call it before the response is written, so that a slow caller delays no other protocol. */
        public void releaseShared() {
            release(tree);
        }

        boolean keepsOthersWaiting() {
            return (body != null && receiving.hasWaiting()) || (response != null && responding.hasWaiting());
        }

        @Override
        public void close() {
            release(body);
            release(response);
            release(tree);
        }

        private Allowance.Claim take(Allowance allowance, long bytes, String shortage) {
            return permit.inRotation(allowance, shortage, () -> permit.await(allowance, bytes, shortage));
        }
    }

    private static void release(Allowance.@Nullable Claim claim) {
        if (claim != null) {
            claim.close();
        }
    }
}
