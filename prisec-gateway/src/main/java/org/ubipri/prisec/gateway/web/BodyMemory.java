package org.ubipri.prisec.gateway.web;

import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.ubipri.prisec.keys.internal.HeapPlan;

/**
 * The quarter of the heap that bodies may take. It is two pools, one for bytes as they arrive and one for what is made of
 * them. A call takes from each once and in that order, so no two wait for each other. One that needs more than a pool has
 * gets all of it.
 */
final class BodyMemory {
    private static final int KIB = 1024;

    private final long heap;
    private final Pool arriving;
    private final Pool working;
    private final Semaphore unmeasured = new Semaphore(1, true);

    private record Pool(int kibibytes, Semaphore free) {
        Pool(long bytes) {
            this(toKibibytes(bytes), new Semaphore(toKibibytes(bytes), true));
        }
    }

    BodyMemory(HeapPlan plan) {
        heap = plan.heapBytes();
        arriving = new Pool(plan.restBodyBytes() / 4);
        working = new Pool(plan.restBodyBytes() / 4 * 3);
    }

    /** What one call holds. Closing gives it back. */
    final class Claim implements AutoCloseable {
        private final Turns.Turn turn;
        private int arrived;
        private int worked;

        Claim(Turns.Turn turn) {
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

        void toWork(long bytes) {
            worked = take(working, bytes);
        }

        /** For an answer whose length is known only once it is made. One is made at a time, and then waits for room. */
        byte[] toAnswerWith(Supplier<byte[]> making) {
            turn.awaitShared(unmeasured, 1, "other long answers are being made");
            try {
                byte[] answer = making.get();
                toWork(answer.length);
                return answer;
            } finally {
                unmeasured.release();
            }
        }

        boolean keepsOthersWaiting() {
            return (arrived > 0 && arriving.free.hasQueuedThreads()) || (worked > 0 && working.free.hasQueuedThreads());
        }

        /** Refuses what would not fit even with no other call in hand. */
        void requireRoom(long bytes, String what) {
            if (toKibibytes(bytes) > working.kibibytes) {
                throw new Problem(
                        Problem.Code.TOO_LARGE,
                        "the body has " + what + ", more than the limit for a heap of " + (heap >> 20)
                                + " MiB; send it in " + ((toKibibytes(bytes) - 1) / working.kibibytes + 1)
                                + " parts or more, or raise the gateway's -Xmx");
            }
        }

        @Override
        public void close() {
            arriving.free.release(arrived);
            working.free.release(worked);
        }

        private int take(Pool pool, long bytes) {
            int wanted = Math.min(pool.kibibytes, toKibibytes(bytes));
            turn.awaitShared(pool.free, wanted, "other bodies fill their limit, a quarter of the gateway's heap");
            return wanted;
        }
    }

    private static int toKibibytes(long bytes) {
        return (int) Math.min(Integer.MAX_VALUE, bytes / KIB + 1);
    }
}
