package org.ubipri.prisec.client.internal.keys;

/**
 * When a key was made, on this client's own clock. The gateway gives the key's age, at some moment between a request and
 * its answer. A reader takes the earliest such moment and a writer the latest, so a delay only makes messages look older.
 */
final class KeyAge {
    /** So that a link which is always slow is not asked without end. */
    private static final int REPEATS = 2;

    private long earliest = Long.MIN_VALUE;
    private long latest = Long.MAX_VALUE;
    private int vagueAnswers;

    void onAnswer(int ageSeconds, long sentAt, long arrivedAt, long toleranceMillis) {
        long from = sentAt - ageSeconds * 1000L;
        long to = arrivedAt - ageSeconds * 1000L;
        // A slow answer only narrows what is known. A quick one replaces it, because clocks drift.
        boolean slow = to - from > toleranceMillis;
        earliest = slow ? Math.min(Math.max(earliest, from), to) : from;
        latest = slow ? Math.max(Math.min(latest, to), from) : to;
        vagueAnswers = latest - earliest > toleranceMillis ? vagueAnswers + 1 : 0;
    }

    /** Whether the gateway should be asked again. */
    boolean isInDoubt() {
        return vagueAnswers > 0 && vagueAnswers <= REPEATS;
    }

    /** What a writer puts in a header. */
    long secondsAt(long now) {
        return Math.max(0, now - latest) / 1000;
    }

    /** What a reader makes of a header. */
    long timeOf(long seconds) {
        return earliest + seconds * 1000;
    }
}
