package org.ubipri.prisec.coap;

import java.util.logging.Logger;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.elements.EndpointContext;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.spi.DirectExchanges;
import org.ubipri.prisec.spi.text.Text;

/** What a resource sees in place of the exchange on the wire: its request is opened, and its response gets sealed. */
final class ProtectedExchange extends Exchange {
    private static final Logger LOG = Logger.getLogger(ProtectedExchange.class.getName());

    private final Exchange wire;
    private final DirectExchanges.Incoming incoming;

    private ProtectedExchange(Request opened, Exchange wire, DirectExchanges.Incoming incoming) {
        super(opened, wire.getPeersIdentity(), Origin.REMOTE, wire::execute);
        this.wire = wire;
        this.incoming = incoming;
        setEndpoint(wire.getEndpoint());
    }

    static ProtectedExchange of(Exchange wire, DirectExchanges.Incoming incoming) {
        Request sealed = wire.getRequest();
        Request opened = RequestTarget.withPayload(sealed, incoming.message().payload());
        opened.setMID(sealed.getMID()).setToken(sealed.getToken()).setSourceContext(sealed.getSourceContext());
        // One whole response is sealed, and only then cut into blocks.
        opened.getOptions().removeObserve().removeBlock1().removeBlock2();
        return new ProtectedExchange(opened, wire, incoming);
    }

    /** The reason's name helps whoever sets the devices up. A caller cannot trust it, and does not. */
    static void answerUnsealed(Exchange wire, ResponseCode code, Reason reason) {
        Response response = new Response(code);
        response.setPayload(reason.name()).getOptions().setMaxAge(0);
        wire.sendResponse(response);
    }

    String caller() {
        return incoming.message().writer();
    }

    @Override
    public void sendAccept(EndpointContext context) {
        wire.sendAccept(context);
    }

    @Override
    public void sendReject(EndpointContext context) {
        wire.sendReject(context);
    }

    @Override
    public void sendResponse(Response clear) {
        Response sealed = new Response(clear.getCode());
        // A cached copy would fit no other request.
        sealed.setType(clear.getType())
                .setOptions(clear.getOptions())
                .getOptions()
                .removeSize2()
                .setMaxAge(0);
        incoming.sealResponse(
                clear.getCode().value,
                clear.getPayload(),
                envelope -> {
                    sealed.setPayload(envelope);
                    wire.sendResponse(sealed);
                },
                failure -> {
                    LOG.warning("the response on "
                            + Text.quote(incoming.message().topic()) + " could not be sealed: " + failure.getMessage());
                    answerUnsealed(wire, ResponseCode.INTERNAL_SERVER_ERROR, failure.reason());
                });
    }
}
