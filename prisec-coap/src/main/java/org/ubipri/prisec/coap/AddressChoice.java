package org.ubipri.prisec.coap;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.util.List;

/** Chooses among a name's addresses, of which a gateway may serve only one, as with localhost on 127.0.0.1 and ::1. */
final class AddressChoice {
    /** An empty confirmable message, which a CoAP server answers with a reset. */
    private static final byte[] PING = {0x40, 0, 0, 0};

    private static final int WAIT_MILLIS = 500;
    private static final int ROUNDS = 3;

    private AddressChoice() {}

    /** The first that answers a ping, or else the first, for the connection to report. */
    static InetSocketAddress among(List<InetSocketAddress> addresses) {
        for (int round = 0; round < ROUNDS && addresses.size() > 1; round++) {
            for (InetSocketAddress address : addresses) {
                if (answers(address)) {
                    return address;
                }
            }
        }
        return addresses.get(0);
    }

    private static boolean answers(InetSocketAddress address) {
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.connect(address);
            socket.setSoTimeout(WAIT_MILLIS);
            socket.send(new DatagramPacket(PING, PING.length));
            socket.receive(new DatagramPacket(new byte[PING.length], PING.length));
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
