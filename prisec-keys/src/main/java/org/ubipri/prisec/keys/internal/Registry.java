package org.ubipri.prisec.keys.internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.envelope.internal.RequestHeader;
import org.ubipri.prisec.keys.internal.LinkService.Listener;

/** What is remembered of the LISTENs that registered for messages: enough to refuse replays and to outlive a restart. */
final class Registry {
    /** Runs are random, so one that is forgotten cannot be told from a new one. Hence the generous number. */
    static final int RUNS_PER_LINK = 1000;

    private static final int OBSERVATIONS_PER_LINK = 128;

    /** Only registering forgets anything, so the time that the service is down does not count. */
    private static final Duration OBSERVATION_MEMORY = Duration.ofMinutes(2);

    private final Store.Transaction records;
    private final long now;

    Registry(Turn turn) {
        this.records = turn.records();
        this.now = turn.now();
    }

    /** Returns false, and changes nothing, if this LISTEN has registered before. */
    boolean add(RequestHeader listen, TopicFilter filter) {
        Optional<Registrations> used = records.registrations(listen.deviceNumber(), listen.run())
                .orElse(Registrations.NONE)
                .adding(listen.sequence(), now);
        if (used.isPresent()) {
            records.putRegistrations(listen.deviceNumber(), listen.run(), used.get(), RUNS_PER_LINK);
            note(listen.deviceNumber(), listen.run(), filter.toString());
            records.deleteObservationsSeenBefore(now - OBSERVATION_MEMORY.toMillis());
        }
        return used.isPresent();
    }

    /** They count as seen now, since none could register while the service was down and it may stop again soon. */
    List<Listener> resume() {
        List<Listener> listeners = new ArrayList<>();
        for (Observation known : records.observations()) {
            String device =
                    records.linkNumbered(known.deviceNumber()).orElseThrow().device();
            listeners.add(new Listener(device, known.run(), TopicFilter.parse(known.filter())));
            note(known.deviceNumber(), known.run(), known.filter());
        }
        return listeners;
    }

    private void note(long deviceNumber, long run, String filter) {
        records.putObservation(new Observation(deviceNumber, run, filter, now), OBSERVATIONS_PER_LINK);
    }
}
