package org.ubipri.prisec.gateway.testing;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;

/** One CoAP request from a new socket, and the response that rides on its acknowledgement. */
public final class Datagrams {
    private Datagrams() {}

    public static Response ask(String url, Request request) throws IOException {
        return askRepeatedly(url, new UdpDataSerializer().getByteArray(request), 1)
                .get(0);
    }

    /** From one socket, as a client does whose acknowledgements are lost. */
    public static List<Response> askRepeatedly(String url, byte[] datagram, int times) throws IOException {
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            socket.setSoTimeout(60_000);
            socket.connect(InetAddress.getLoopbackAddress(), URI.create(url).getPort());
            List<Response> responses = new ArrayList<>();
            while (responses.size() < times) {
                socket.send(new DatagramPacket(datagram, datagram.length));
                DatagramPacket answer = new DatagramPacket(new byte[2048], 2048);
                socket.receive(answer);
                responses.add((Response)
                        new UdpDataParser().parseMessage(Arrays.copyOf(answer.getData(), answer.getLength())));
            }
            return responses;
        }
    }
}
