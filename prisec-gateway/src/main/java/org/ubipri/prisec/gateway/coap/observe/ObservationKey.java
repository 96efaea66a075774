package org.ubipri.prisec.gateway.coap.observe;

import java.net.InetSocketAddress;
import org.eclipse.californium.core.coap.Token;
import org.ubipri.prisec.gateway.coap.exchange.CoapCall;

/** The client's socket and token, which identify an observation (RFC 7641, section 4.1). */
public record ObservationKey(InetSocketAddress peer, Token token) {
    public static ObservationKey of(CoapCall call) {
        return new ObservationKey(call.peer(), call.request().getToken());
    }
}
