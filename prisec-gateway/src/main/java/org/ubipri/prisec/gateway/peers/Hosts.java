package org.ubipri.prisec.gateway.peers;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Names the host at which a server of this process can be reached. */
public final class Hosts {
    private Hosts() {}

    /** As a URL has it. A server on every address is named by the one that always reaches it from here. */
    public static String connectableHost(InetSocketAddress bind) {
        InetAddress host = bind.getAddress().isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bind.getAddress();
        String literal = host.getHostAddress();
        return host instanceof Inet6Address ? "[" + literal + "]" : literal;
    }
}
