package org.ubipri.prisec.gateway.peers;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;

/** Who a peer counts as. One IPv6 host can use any address of its /64, so they all count as one. */
public final class Networks {
    private static final int PREFIX_BYTES = 8;
    private static final int LONGEST_ADDRESS = 64;

    private Networks() {}

    public static String of(InetAddress address) {
        byte[] bytes = address.getAddress();
        return bytes.length > PREFIX_BYTES
                ? HexFormat.of().formatHex(bytes, 0, PREFIX_BYTES)
                : address.getHostAddress();
    }

    public static String of(String address) {
        String text = shortened(address);
        try {
            // In brackets it is never looked up as a name.
            return text.contains(":") ? of(InetAddress.getByName("[" + text + "]")) : text;
        } catch (UnknownHostException e) {
            return text;
        }
    }

    /** Behind a proxy the address comes from a header, and can be any text. */
    public static String shortened(String address) {
        return address.substring(0, Math.min(address.length(), LONGEST_ADDRESS));
    }
}
