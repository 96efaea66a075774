package org.ubipri.prisec.gateway.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;
import org.ubipri.prisec.client.CredentialSecrets;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** A device's link over CoAP with nothing around it: one request, and the very reply that the gateway gave. */
public final class RawLink implements AutoCloseable {
    private final DeviceSecrets secrets;
    private final DatagramSocket socket;
    private final long run = ThreadLocalRandom.current().nextLong();
    private int sequence;

    /** The gateway answered with this code and no reply. */
    public static final class TurnedAway extends IllegalStateException {
        public final ResponseCode code;

        TurnedAway(ResponseCode code) {
            super("the gateway gave no reply, only " + code);
            this.code = code;
        }
    }

    public RawLink(String coapUrl, String credentials) {
        secrets = CredentialSecrets.of(Credentials.parse(credentials));
        try {
            URI gateway = URI.create(coapUrl);
            socket = new DatagramSocket();
            socket.connect(new InetSocketAddress(gateway.getHost(), gateway.getPort()));
            socket.setSoTimeout(30_000);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public LinkReply ask(LinkRequest request) {
        RequestHeader header = new RequestHeader(secrets.number(), run, ++sequence);
        var post = org.eclipse.californium.core.coap.Request.newPost();
        post.setPayload(secrets.linkCipher().sealRequest(header, request.encode()))
                .setMID(sequence & 0xffff)
                .setToken(new byte[] {(byte) sequence})
                .getOptions()
                .addUriPath("link");
        byte[] datagram = new UdpDataSerializer().getByteArray(post);
        DatagramPacket answer = new DatagramPacket(new byte[2048], 2048);
        try {
            socket.send(new DatagramPacket(datagram, datagram.length));
            socket.receive(answer);
            var response =
                    (Response) new UdpDataParser().parseMessage(Arrays.copyOf(answer.getData(), answer.getLength()));
            if (!response.isSuccess()) {
                throw new TurnedAway(response.getCode());
            }
            return LinkReply.parse(request, secrets.linkCipher().openReply(header, response.getPayload()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (BadFrameException e) {
            throw new IllegalStateException("the gateway gave no reply", e);
        }
    }

    @Override
    public void close() {
        socket.close();
    }
}
