package org.ubipri.prisec.gateway.broker;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Spreads taps over as few connections as their filters allow, and ends a connection with its last tap. */
final class DialledLanes extends TapLanes {
    private final Dialer dialer;
    private final List<TapLane> lanes = new CopyOnWriteArrayList<>();

    DialledLanes(Dialer dialer) {
        this.dialer = dialer;
    }

    @Override
    void connectResumed() {
        lanes.forEach(TapLane::connectOrKeepTrying);
    }

    @Override
    boolean isUp() {
        return lanes.stream().allMatch(TapLane::isUp);
    }

    @Override
    TapLane laneFor(LaneTap tap) {
        return lanes.stream()
                .filter(lane -> lane.carries(tap.subscription()))
                .findFirst()
                .or(() -> lanes.stream()
                        .filter(lane -> lane.hasRoomFor(tap.filter()))
                        .findFirst())
                .orElseGet(() -> keep(TapLane.open(dialer)));
    }

    @Override
    TapLane laneOf(String session) {
        return lanes.stream()
                .filter(known -> known.session().equals(session))
                .findFirst()
                .orElseGet(() -> keep(TapLane.earlier(dialer, session)));
    }

    @Override
    void remove(TapLane lane, LaneTap tap) {
        boolean wasLast;
        synchronized (this) {
            lane.remove(tap);
            wasLast = !isClosed() && lane.isEmpty() && lanes.remove(lane);
        }
        if (wasLast) {
            lane.close();
            dialer.end(lane.session());
        }
    }

    @Override
    void release() {
        lanes.forEach(TapLane::close);
    }

    private TapLane keep(TapLane lane) {
        lanes.add(lane);
        return lane;
    }
}
