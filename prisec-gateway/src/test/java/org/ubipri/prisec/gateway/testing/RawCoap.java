package org.ubipri.prisec.gateway.testing;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.Arrays;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;

/** One UDP socket on loopback, which notes how much each answer outweighs its request. */
public final class RawCoap implements AutoCloseable {
    private final DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
    private int messageId;
    private double gain;

    public RawCoap(int port) throws IOException {
        socket.connect(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(60_000);
    }

    /** With no token, so that it is as short as can be. */
    public Request request(Code method, byte[] payload, String... path) {
        Request request = new Request(method);
        request.setMID(++messageId & 0xffff).setToken(new byte[0]);
        request.setPayload(payload);
        Arrays.stream(path).forEach(request.getOptions()::addUriPath);
        return request;
    }

    /** One block of 1,024 bytes of a body for {@code topic}. */
    public Request block(String topic, byte[] body, int number) {
        int end = Math.min(body.length, (number + 1) * 1024);
        Request request = request(Code.POST, Arrays.copyOfRange(body, number * 1024, end), ("ps/" + topic).split("/"));
        request.getOptions().setBlock1(6, end < body.length, number);
        return request;
    }

    public Response post(byte[] payload, String path) throws IOException {
        return ask(request(Code.POST, payload, path.split("/")));
    }

    /** Returns the next response, whichever request it is for. Only an observation is answered in a confirmable one. */
    public Response ask(Request request) throws IOException {
        int sent = send(request);
        Response response = next();
        while (response.isConfirmable() && !request.isObserve()) {
            response = next();
        }
        gain = (double) response.getBytes().length / sent;
        return response;
    }

    /** The bytes of the last answer for each byte of its request. */
    public double gain() {
        return gain;
    }

    /** Returns its size. */
    public int send(Message message) throws IOException {
        byte[] datagram = new UdpDataSerializer().getByteArray(message);
        send(datagram);
        return datagram.length;
    }

    public void send(byte[] datagram) throws IOException {
        socket.send(new DatagramPacket(datagram, datagram.length));
    }

    public void acknowledge(Response response) throws IOException {
        send(new byte[] {0x60, 0, (byte) (response.getMID() >> 8), (byte) response.getMID()});
    }

    public Response next() throws IOException {
        while (true) {
            byte[] datagram = receive();
            if (new UdpDataParser().parseMessage(datagram) instanceof Response response) {
                response.setBytes(datagram);
                return response;
            }
        }
    }

    /** The first block of the next long notification. */
    public Response nextLong() throws IOException {
        Response response = next();
        return response.getOptions().hasSize2() ? response : nextLong();
    }

    public int port() {
        return socket.getLocalPort();
    }

    public byte[] receive() throws IOException {
        DatagramPacket packet = new DatagramPacket(new byte[2048], 2048);
        socket.receive(packet);
        return Arrays.copyOf(packet.getData(), packet.getLength());
    }

    @Override
    public void close() {
        socket.close();
    }
}
