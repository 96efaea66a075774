package org.ubipri.prisec.gateway.broker;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Puts all its taps on a connection that is another's, and leaves that open. */
final class LentLane extends TapLanes {
    private final TapLane lent;
    private final List<LaneTap> taps = new CopyOnWriteArrayList<>();

    LentLane(TapLane lent) {
        this.lent = lent;
    }

    @Override
    void connectResumed() {
        taps.forEach(lent::subscribeAfterGap);
    }

    @Override
    boolean isUp() {
        return lent.isUp();
    }

    @Override
    TapLane laneFor(LaneTap tap) {
        return lent;
    }

    @Override
    TapLane laneOf(String session) {
        return lent;
    }

    @Override
    void add(TapLane lane, LaneTap tap) {
        super.add(lane, tap);
        taps.add(tap);
    }

    @Override
    synchronized void remove(TapLane lane, LaneTap tap) {
        lane.remove(tap);
        taps.remove(tap);
    }

    @Override
    void release() {
        taps.forEach(tap -> remove(lent, tap));
    }
}
