package org.ubipri.prisec.gateway.coap;

import java.net.InetSocketAddress;
import org.eclipse.californium.core.coap.Token;

/** Where an observation's notifications go. */
record Address(InetSocketAddress peer, Token token) {
    static Address of(CoapCall call) {
        return new Address(call.peer(), call.request().getToken());
    }
}
