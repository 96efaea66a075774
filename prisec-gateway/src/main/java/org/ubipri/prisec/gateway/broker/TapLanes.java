package org.ubipri.prisec.gateway.broker;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.internal.TopicFilter;

/** Spreads taps over as few connections as their filters allow, and ends a connection with its last tap. Thread-safe. */
final class TapLanes {
    private final Dialer dialer;
    private final List<TapLane> lanes = new CopyOnWriteArrayList<>();
    private volatile boolean closed;

    TapLanes(Dialer dialer) {
        this.dialer = dialer;
    }

    /** {@code group} goes before the filter: nothing, or the name of a shared subscription. */
    DurableTaps.Tap tap(String group, TopicFilter filter, Broker.Receiver receiver) {
        if (OutsideBroker.isTooDeep(filter.toString())) {
            throw new PrisecException(
                    Reason.TOO_LARGE, "the filter has more than " + OutsideBroker.MOST_SLASHES + " slashes");
        }
        Member member;
        synchronized (this) {
            member = join(laneFor(group, filter), filter, receiver);
        }
        try {
            // Even to a filter that is in place, since that is how the broker is asked for retained messages.
            member.lane.subscribe(filter);
            return member;
        } catch (PrisecException e) {
            member.close();
            throw e;
        }
    }

    synchronized DurableTaps.Tap resume(String session, TopicFilter filter, Broker.Receiver receiver) {
        TapLane lane = lanes.stream()
                .filter(known -> known.session().equals(session))
                .findFirst()
                .orElse(null);
        if (lane == null) {
            lane = TapLane.earlier(dialer, session);
            lanes.add(lane);
        }
        return join(lane, filter, receiver);
    }

    void connectResumed() {
        lanes.forEach(TapLane::connectOrKeepTrying);
    }

    boolean isUp() {
        return lanes.stream().allMatch(TapLane::isUp);
    }

    /** Sessions stay at the broker. */
    synchronized void close() {
        closed = true;
        lanes.forEach(TapLane::close);
    }

    private TapLane laneFor(String group, TopicFilter filter) {
        if (closed) {
            throw new PrisecException(Reason.CLOSED, "the broker has been closed");
        }
        return lanes.stream()
                .filter(lane -> lane.carries(filter))
                .findFirst()
                .or(() -> lanes.stream().filter(lane -> lane.hasRoomFor(filter)).findFirst())
                .orElseGet(() -> {
                    TapLane lane = TapLane.open(dialer, group);
                    lanes.add(lane);
                    return lane;
                });
    }

    private Member join(TapLane lane, TopicFilter filter, Broker.Receiver receiver) {
        LaneTap tap = new LaneTap(filter, receiver);
        lane.add(tap);
        return new Member(lane, tap);
    }

    private final class Member implements DurableTaps.Tap {
        private final TapLane lane;
        private final LaneTap tap;

        Member(TapLane lane, LaneTap tap) {
            this.lane = lane;
            this.tap = tap;
        }

        @Override
        public String session() {
            return lane.session();
        }

        @Override
        public void close() {
            boolean wasLast;
            synchronized (TapLanes.this) {
                lane.remove(tap);
                wasLast = !closed && lane.isEmpty() && lanes.remove(lane);
            }
            if (wasLast) {
                lane.close();
                dialer.end(lane.session());
            }
        }
    }
}
