package org.ubipri.prisec.coap.spi;

import java.net.InetSocketAddress;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.UdpEndpointContext;
import org.jspecify.annotations.Nullable;

/** A peer, and the address of this machine that it sent to. Californium gives a response its request's context. */
final class ArrivalContext extends UdpEndpointContext {
    private final @Nullable String localAddress;

    ArrivalContext(InetSocketAddress peer, @Nullable String localAddress) {
        super(peer);
        this.localAddress = localAddress;
    }

    /** Null if it is not known. */
    static @Nullable String localAddressOf(EndpointContext context) {
        return context instanceof ArrivalContext arrival ? arrival.localAddress : null;
    }
}
