package org.ubipri.prisec.gateway.testing;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.EmptyMessage;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.Token;
import org.eclipse.californium.core.coap.option.MapBasedOptionRegistry;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest.Write;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** A device on a bare socket, which sends and acknowledges only what a test tells it to. */
public final class CoapPeer implements AutoCloseable {
    private static final UdpDataParser PARSER = new UdpDataParser(
            false, new MapBasedOptionRegistry(StandardOptionRegistry.STANDARD_OPTIONS, QueueState.OPTION));
    /** Shared, so that two peers can be one run of a device at two addresses. */
    private static long sequence;

    private final DatagramSocket socket;
    private final DeviceSecrets device;
    private final Deque<Response> confirmables = new ArrayDeque<>();
    private final Set<Integer> seen = new HashSet<>();
    private int messageId;
    private long counter;
    private long run = 7;
    private QueueState queue = QueueState.NONE;
    private boolean sendsQueue;

    public CoapPeer(int port, DeviceSecrets device) {
        this(Brokers.loopback(port), device);
    }

    public CoapPeer(InetSocketAddress gateway, DeviceSecrets device) {
        this.device = device;
        try {
            socket = new DatagramSocket();
            socket.connect(gateway);
            socket.setSoTimeout((int) CoapHome.PATIENCE.toMillis());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Request request(Code method, byte[] payload, String... path) {
        Request request = new Request(method);
        request.setMID(++messageId)
                .setToken(ByteBuffer.allocate(4).putInt(messageId).array());
        request.setPayload(payload);
        Arrays.stream(path).forEach(request.getOptions()::addUriPath);
        return request;
    }

    public Response post(byte[] payload, String... path) throws IOException {
        return ask(request(Code.POST, payload, path));
    }

    /** Returns the response that rides on the acknowledgement, or else the confirmable one, unacknowledged. */
    public Response ask(Request request) throws IOException {
        send(request);
        while (true) {
            if (receive() instanceof Response response && response.getToken().equals(request.getToken())) {
                confirmables.remove(response);
                return response;
            }
        }
    }

    public byte[] sealedListen(String filter) {
        return seal(new org.ubipri.prisec.spi.protocol.LinkRequest.Listen(filter, Abilities.TAGS).encode());
    }

    public byte[] sealedWrite(String topic) {
        return seal(new Write(topic, 0, 255, Abilities.TAGS).encode());
    }

    public Request fetch(byte[] listen) {
        Request fetch = request(Code.FETCH, listen, "ps").setObserve();
        if (sendsQueue) {
            queue.addTo(fetch.getOptions());
        }
        return fetch;
    }

    public CoapPeer sendingTheQueueOption() {
        sendsQueue = true;
        return this;
    }

    public void startNewRun() {
        run++;
    }

    /** The Queue option that came last. */
    public QueueState queue() {
        return queue;
    }

    /** Observes a filter, acknowledges the reply and returns it opened. */
    public LinkReply listen(String filter) throws IOException, BadFrameException {
        byte[] listen = sealedListen(filter);
        Response response = ask(fetch(listen));
        assertThat(response.isNotification())
                .as("%s starts an observation", response)
                .isTrue();
        acknowledge(response);
        return LinkReply.parse(
                new org.ubipri.prisec.spi.protocol.LinkRequest.Listen(filter, Abilities.TAGS), open(listen, response));
    }

    /** Gets a new key and seals one message under it. */
    public byte[] envelope(String topic, boolean retained, byte[] payload) throws IOException, BadFrameException {
        Write write = new Write(topic, 0, 255, Abilities.TAGS);
        byte[] sealed = seal(write.encode());
        LinkReply.Grant grant = (LinkReply.Grant) LinkReply.parse(write, open(sealed, post(sealed, "link")));
        return grant.cipher()
                .seal(
                        retained ? MessageType.RETAINED : MessageType.LIVE,
                        counter++,
                        0,
                        topic,
                        MessageCipher.NO_BINDING,
                        payload);
    }

    /** The next confirmable response that is no retransmission, unacknowledged. */
    public Response next() throws IOException {
        while (confirmables.isEmpty()) {
            receive();
        }
        return confirmables.remove();
    }

    public Notification take() throws IOException, BadFrameException {
        Response response = next();
        acknowledge(response);
        return Notification.parse(response.getPayload());
    }

    /** Whether a confirmable response has come by the end of a round trip that begins now. */
    public boolean hasMore() throws IOException {
        post(new byte[1], "link");
        return !confirmables.isEmpty();
    }

    public void acknowledge(Response response) throws IOException {
        answer(CoAP.Type.ACK, response);
    }

    public void answer(CoAP.Type type, Response response) throws IOException {
        send(new EmptyMessage(type).setMID(response.getMID()).setToken(Token.EMPTY));
    }

    @Override
    public void close() {
        socket.close();
    }

    private byte[] seal(byte[] body) {
        return device.linkCipher().sealRequest(new RequestHeader(device.number(), run, ++sequence), body);
    }

    private byte[] open(byte[] request, Response reply) throws BadFrameException {
        return device.linkCipher().openReply(RequestHeader.parse(request), reply.getPayload());
    }

    private void send(Message message) throws IOException {
        byte[] datagram = new UdpDataSerializer().getByteArray(message);
        socket.send(new DatagramPacket(datagram, datagram.length));
    }

    private Message receive() throws IOException {
        while (true) {
            DatagramPacket packet = new DatagramPacket(new byte[2048], 2048);
            socket.receive(packet);
            Message message = PARSER.parseMessage(Arrays.copyOf(packet.getData(), packet.getLength()));
            queue = requireNonNullElse(QueueState.in(message.getOptions()), queue);
            if (!message.isConfirmable()) {
                return message;
            }
            if (seen.add(message.getMID())) {
                confirmables.add((Response) message);
                return message;
            }
        }
    }
}
