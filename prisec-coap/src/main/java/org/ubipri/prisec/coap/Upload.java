package org.ubipri.prisec.coap;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.coap.spi.Resources;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.transport.Transport.Outcome;

/** One publication: a POST, block by block if the envelope is larger than one. */
final class Upload {
    /** A block option counts in 20 bits, so the largest envelopes do not fit in the smallest blocks. */
    static final int MOST_BLOCKS = 1 << 20;

    private final GatewayEndpoint gateway;
    private final List<String> topic;
    private final byte[] envelope;
    private final byte[] tag;
    private final Consumer<Outcome> done;

    /** {@code number} keeps a late block of an earlier upload out of this one. */
    Upload(GatewayEndpoint gateway, String topic, byte[] envelope, int number, Consumer<Outcome> done) {
        this.gateway = gateway;
        this.topic = Resources.segmentsOf(topic);
        this.envelope = envelope;
        this.tag = ByteBuffer.allocate(2).putShort((short) number).array();
        this.done = done;
    }

    void start() {
        if (envelope.length > MOST_BLOCKS * BlockOption.szx2Size(gateway.szx())) {
            done.accept(Outcome.TOO_LARGE);
        } else {
            send(0, gateway.szx());
        }
    }

    private void send(int offset, int szx) {
        int size = BlockOption.szx2Size(szx);
        int end = Math.min(envelope.length, offset + size);
        Request request = gateway.request(Code.POST, Resources.PUBSUB);
        topic.forEach(request.getOptions()::addUriPath);
        request.setPayload(Arrays.copyOfRange(envelope, offset, end));
        if (envelope.length > size) {
            request.getOptions()
                    .setBlock1(szx, end < envelope.length, offset / size)
                    .addOption(StandardOptionRegistry.REQUEST_TAG.create(tag));
            if (offset == 0) {
                request.getOptions().setSize1(envelope.length);
            }
        }
        AtomicBoolean repeated = new AtomicBoolean();
        request.addMessageObserver(new MessageObserverAdapter() {
            @Override
            public void onRetransmission() {
                repeated.set(true);
            }
        });
        gateway.ask(
                request,
                offset == 0 ? gateway.timeout() : GatewayEndpoint.MID_TRANSFER_TIMEOUT,
                response -> answered(response, end, szx, repeated.get()),
                () -> done.accept(Outcome.LOST));
    }

    private void answered(Response response, int sent, int szx, boolean repeated) {
        BlockOption wanted = response.getOptions().getBlock1();
        if (response.getCode() == ResponseCode.CONTINUE && wanted != null && sent < envelope.length) {
            send(sent, Math.min(szx, wanted.getSzx()));
            return;
        }
        done.accept(
                switch (response.getCode()) {
                    case CHANGED -> sent == envelope.length ? Outcome.DELIVERED : Outcome.LOST;
                    // A gateway that is busy or has restarted forgets its answers, so an earlier copy may have got
                    // through.
                    case UNAUTHORIZED -> repeated ? Outcome.LOST : Outcome.UNAUTHORIZED;
                    case FORBIDDEN -> repeated ? Outcome.LOST : refusalIn(response);
                    case REQUEST_ENTITY_TOO_LARGE -> Outcome.TOO_LARGE;
                    case NOT_IMPLEMENTED -> Outcome.NO_BROKER;
                    default -> Outcome.LOST;
                });
    }

    private static Outcome refusalIn(Response response) {
        return Outcome.refused(new PrisecException(
                Reason.BROKER_REFUSED,
                "the gateway's broker refused the message (" + Text.quote(response.getPayloadString())
                        + "); the gateway's log says what to change"));
    }
}
