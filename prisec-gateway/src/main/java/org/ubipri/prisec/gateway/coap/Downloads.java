package org.ubipri.prisec.gateway.coap;

import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_INCOMPLETE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.VALID;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.eclipse.californium.core.coap.BlockOption;

/**
 * The notifications that are being fetched block by block (Block2). A request for a later block has a new token and
 * often no payload, so only its lane tells which notification it means. A lane therefore carries one at a time.
 */
final class Downloads {
    record Lane(InetSocketAddress peer, String query) {
        static Lane of(CoapCall call) {
            return new Lane(call.peer(), call.options().getUriQueryString());
        }
    }

    private record Occupant(PendingNotification flight, Set<Observer> waiting) {}

    private final Map<Lane, Occupant> lanes = new HashMap<>();

    /** Returns true if the lane is free; otherwise the observer will be woken when it is. */
    boolean isFreeElseWait(Lane lane, Observer observer) {
        Occupant occupant = lanes.get(lane);
        if (occupant != null) {
            occupant.waiting().add(observer);
        }
        return occupant == null;
    }

    void enter(Lane lane, PendingNotification flight) {
        lanes.put(lane, new Occupant(flight, new LinkedHashSet<>()));
    }

    void leave(Lane lane) {
        Occupant left = lanes.remove(lane);
        if (left != null) {
            left.waiting().forEach(Observer::sendNext);
        }
    }

    /** A repeated receipt finds its notification gone, and gets the same answer. */
    void confirm(CoapCall call) {
        call.answerAndForget(call.response(VALID));
        Occupant occupant = lanes.get(Lane.of(call));
        if (occupant != null && occupant.flight().isConfirmedBy(call.options())) {
            occupant.flight().end(PendingNotification.End.ARRIVED);
        }
    }

    void serve(CoapCall call, BlockOption block) {
        Occupant occupant = lanes.get(Lane.of(call));
        if (occupant == null || !occupant.flight().serve(call, block)) {
            call.refuse(REQUEST_ENTITY_INCOMPLETE);
        }
    }
}
