package org.ubipri.prisec.gateway.broker;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;

/**
 * Spreads taps over as few connections as their filters allow, and ends a connection with its last tap. Or it puts them
 * all on one that it is lent. Thread-safe.
 */
final class TapLanes {
    private final @Nullable Dialer dialer;
    private final List<TapLane> lanes = new CopyOnWriteArrayList<>();
    private final List<Member> onLoan = new ArrayList<>();
    private volatile boolean closed;

    TapLanes(Dialer dialer) {
        this.dialer = dialer;
    }

    TapLanes(TapLane lent) {
        this.dialer = null;
        lanes.add(lent);
    }

    DurableTaps.Tap tap(LaneTap tap) {
        if (OutsideBroker.isTooDeep(tap.filter().toString())) {
            throw new PrisecException(
                    Reason.TOO_LARGE, "the filter has more than " + OutsideBroker.MOST_SLASHES + " slashes");
        }
        Member member;
        synchronized (this) {
            member = join(laneFor(tap), tap);
        }
        try {
            // Even to a filter that is in place, since that is how the broker is asked for retained messages.
            member.lane.subscribe(tap);
            return member;
        } catch (PrisecException e) {
            member.close();
            throw e;
        }
    }

    synchronized DurableTaps.Tap resume(String session, LaneTap tap) {
        if (dialer == null) {
            return join(lanes.get(0), tap);
        }
        TapLane lane = lanes.stream()
                .filter(known -> known.session().equals(session))
                .findFirst()
                .orElse(null);
        if (lane == null) {
            lane = TapLane.earlier(dialer, session);
            lanes.add(lane);
        }
        return join(lane, tap);
    }

    void connectResumed() {
        if (dialer != null) {
            lanes.forEach(TapLane::connectOrKeepTrying);
            return;
        }
        List<Member> resumed;
        synchronized (this) {
            resumed = List.copyOf(onLoan);
        }
        resumed.forEach(member -> member.lane.subscribeAfterGap(member.tap));
    }

    boolean isUp() {
        return lanes.stream().allMatch(TapLane::isUp);
    }

    /** Sessions stay at the broker. */
    synchronized void close() {
        closed = true;
        if (dialer == null) {
            List.copyOf(onLoan).forEach(Member::close);
        } else {
            lanes.forEach(TapLane::close);
        }
    }

    private TapLane laneFor(LaneTap tap) {
        Dialer own = dialer;
        if (closed) {
            throw new PrisecException(Reason.CLOSED, "the broker has been closed");
        }
        if (own == null) {
            return lanes.get(0);
        }
        return lanes.stream()
                .filter(lane -> lane.carries(tap.subscription()))
                .findFirst()
                .or(() -> lanes.stream()
                        .filter(lane -> lane.hasRoomFor(tap.filter()))
                        .findFirst())
                .orElseGet(() -> {
                    TapLane lane = TapLane.open(own);
                    lanes.add(lane);
                    return lane;
                });
    }

    private Member join(TapLane lane, LaneTap tap) {
        lane.add(tap);
        Member member = new Member(lane, tap);
        if (dialer == null) {
            onLoan.add(member);
        }
        return member;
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
                onLoan.remove(this);
                wasLast = dialer != null && !closed && lane.isEmpty() && lanes.remove(lane);
            }
            if (wasLast && dialer != null) {
                lane.close();
                dialer.end(lane.session());
            }
        }
    }
}
