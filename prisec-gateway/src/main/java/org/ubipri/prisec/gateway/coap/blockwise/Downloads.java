package org.ubipri.prisec.gateway.coap.blockwise;

import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_INCOMPLETE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.VALID;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.OptionSet;
import org.ubipri.prisec.gateway.coap.exchange.CoapCall;

/**
 * The notifications that are being fetched block by block (Block2). A request for a later block has a new token and
 * often no payload, so only its {@link Key} tells which notification it means. A key therefore has one at a time.
 */
public final class Downloads {
    /** The client's socket and the request's Uri-Query. */
    public record Key(InetSocketAddress peer, String query) {
        public static Key of(CoapCall call) {
            return new Key(call.peer(), call.options().getUriQueryString());
        }
    }

    /** What is being fetched. */
    public interface Transfer {
        /** Answers a request for a later block. Returns false, and does not, if that block is not due. */
        boolean serve(CoapCall call, BlockOption wanted);

        /** Ends the transfer if a request with these options is its receipt. */
        void confirm(OptionSet options);
    }

    private record Active(Transfer transfer, Set<Runnable> waiting) {}

    private final Map<Key, Active> transfers = new HashMap<>();

    /** If the key is in use, {@code whenFree} runs once its transfer has ended, and only once however often it is given. */
    public boolean isFreeElseWait(Key key, Runnable whenFree) {
        Active active = transfers.get(key);
        if (active != null) {
            active.waiting().add(whenFree);
        }
        return active == null;
    }

    public void begin(Key key, Transfer transfer) {
        transfers.put(key, new Active(transfer, new LinkedHashSet<>()));
    }

    public void end(Key key) {
        Active ended = transfers.remove(key);
        if (ended != null) {
            ended.waiting().forEach(Runnable::run);
        }
    }

    /** A repeated receipt finds its notification gone, and gets the same answer. */
    public void confirm(CoapCall call) {
        call.answerAndForget(call.response(VALID));
        Active active = transfers.get(Key.of(call));
        if (active != null) {
            active.transfer().confirm(call.options());
        }
    }

    public void serve(CoapCall call, BlockOption block) {
        Active active = transfers.get(Key.of(call));
        if (active == null || !active.transfer().serve(call, block)) {
            call.refuse(REQUEST_ENTITY_INCOMPLETE);
        }
    }
}
