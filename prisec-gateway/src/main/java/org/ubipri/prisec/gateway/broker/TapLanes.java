package org.ubipri.prisec.gateway.broker;

import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;

/** Puts taps on connections, which its subclasses choose. Thread-safe. */
abstract class TapLanes {
    private volatile boolean closed;

    final DurableTaps.Tap tap(LaneTap tap) {
        if (OutsideBroker.isTooDeep(tap.filter().toString())) {
            throw new PrisecException(
                    Reason.TOO_LARGE, "the filter has more than " + OutsideBroker.MOST_SLASHES + " slashes");
        }
        TapLane lane;
        DurableTaps.Tap member;
        synchronized (this) {
            if (closed) {
                throw new PrisecException(Reason.CLOSED, "the broker has been closed");
            }
            lane = laneFor(tap);
            member = join(lane, tap);
        }
        try {
            // Even to a filter that is in place, since that is how the broker is asked for retained messages.
            lane.subscribe(tap);
            return member;
        } catch (PrisecException e) {
            member.close();
            throw e;
        }
    }

    final synchronized DurableTaps.Tap resume(String session, LaneTap tap) {
        return join(laneOf(session), tap);
    }

    /** Sessions stay at the broker. */
    final synchronized void close() {
        closed = true;
        release();
    }

    final boolean isClosed() {
        return closed;
    }

    abstract void connectResumed();

    abstract boolean isUp();

    /** Under this object's lock, as are {@link #laneOf}, {@link #add} and {@link #release}. */
    abstract TapLane laneFor(LaneTap tap);

    /** For a tap of an earlier start. */
    abstract TapLane laneOf(String session);

    void add(TapLane lane, LaneTap tap) {
        lane.add(tap);
    }

    abstract void remove(TapLane lane, LaneTap tap);

    abstract void release();

    private DurableTaps.Tap join(TapLane lane, LaneTap tap) {
        add(lane, tap);
        return new DurableTaps.Tap() {
            @Override
            public String session() {
                return lane.session();
            }

            @Override
            public void close() {
                remove(lane, tap);
            }
        };
    }
}
