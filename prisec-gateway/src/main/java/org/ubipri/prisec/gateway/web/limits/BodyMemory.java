package org.ubipri.prisec.gateway.web.limits;

import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.memory.Allowance;
import org.ubipri.prisec.gateway.memory.MemoryBudget;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.keys.spi.link.HeapPlan;

/**
 * The memory of REST calls. Bodies that arrive and answers that leave move at the caller's pace, and each have a pool of
 * their own. What is made of a body in between comes from the {@link MemoryBudget}, which the other ways share. A call takes
 * from each once and in that order, so no two wait for each other. One that needs more than a pool has gets all of it.
 */
public final class BodyMemory {
    private static final int KIB = 1024;
    private static final String FULL = "other bodies fill their share of the gateway's heap";

    /** An answer about a file is far shorter than the tree that was made of it. */
    private static final int WORK_PER_ANSWER_BYTE = 3;

    private final long heap;
    private final Pool arriving;
    private final Pool leaving;
    private final Allowance working;

    /** REST has one place in the line that all ways share. */
    private final Semaphore line = new Semaphore(1, true);

    private final Semaphore unmeasured = new Semaphore(1, true);

    private record Pool(int kibibytes, Semaphore free) {
        Pool(long bytes) {
            this(toKibibytes(bytes), new Semaphore(toKibibytes(bytes), true));
        }
    }

    public BodyMemory(HeapPlan plan, MemoryBudget budget) {
        heap = plan.heapBytes();
        arriving = new Pool(plan.restBodyBytes());
        leaving = new Pool(plan.restAnswerBytes());
        working = budget.incoming();
    }

    /** What one call holds. Closing gives it back. */
    public final class Claim implements AutoCloseable {
        private final TokenConcurrency.Turn turn;
        private int arrived;
        private int answering;
        private Allowance.@Nullable Claim work;

        public Claim(TokenConcurrency.Turn turn) {
            this.turn = turn;
        }

        void toReceive(long bytes) {
            arrived = take(arriving, bytes);
        }

        /** Gives back what a body of unknown length did not need. */
        void received(long bytes) {
            int needed = Math.min(arrived, toKibibytes(bytes));
            arriving.free.release(arrived - needed);
            arrived = needed;
        }

        /** The answer must be no longer than the body, whose memory it takes over. */
        void toWork(long bytes) {
            work = turn.awaitShared(line, working, bytes, "other large messages are using the gateway's heap");
        }

        /** As {@link #toWork}, with room for an answer that may be longer than the file. */
        void toWorkOnFile(long bytes) {
            answering = take(leaving, bytes / WORK_PER_ANSWER_BYTE);
            toWork(bytes);
        }

        /** Call it before the answer is written, so that a slow caller holds up no other way. */
        public void worked() {
            if (work != null) {
                work.close();
            }
        }

        /** For an answer whose length is known only once it is made. One is made at a time, and then waits for room. */
        byte[] toAnswerWith(Supplier<byte[]> making) {
            turn.awaitShared(unmeasured, 1, "other long answers are being made");
            try {
                toWork(Long.MAX_VALUE);
                byte[] answer = making.get();
                worked();
                answering = take(leaving, answer.length);
                return answer;
            } finally {
                unmeasured.release();
            }
        }

        boolean keepsOthersWaiting() {
            return (arrived > 0 && arriving.free.hasQueuedThreads())
                    || (answering > 0 && leaving.free.hasQueuedThreads());
        }

        /** Refuses what would not fit even with no other call in hand. */
        void requireRoom(long bytes, String what) {
            if (bytes > working.size()) {
                throw new Problem(
                        Problem.Code.TOO_LARGE,
                        "the body has " + what + ", more than the limit for a heap of " + (heap >> 20)
                                + " MiB; send it in " + ((bytes - 1) / working.size() + 1)
                                + " parts or more, or raise the gateway's -Xmx");
            }
        }

        @Override
        public void close() {
            arriving.free.release(arrived);
            leaving.free.release(answering);
            worked();
        }

        private int take(Pool pool, long bytes) {
            int wanted = Math.min(pool.kibibytes, toKibibytes(bytes));
            turn.awaitShared(pool.free, wanted, FULL);
            return wanted;
        }
    }

    private static int toKibibytes(long bytes) {
        return (int) Math.min(Integer.MAX_VALUE, bytes / KIB + 1);
    }
}
