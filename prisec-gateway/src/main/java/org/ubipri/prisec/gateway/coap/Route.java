package org.ubipri.prisec.gateway.coap;

import java.util.function.Consumer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.elements.EndpointContext;
import org.ubipri.prisec.coap.spi.CoapNode;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.coap.spi.RequestOptions;

/** The way to an observer that one FETCH opened, with the block size that it asked for. */
record Route(
        CoapNode node,
        EndpointContext context,
        Address address,
        Downloads.Lane lane,
        int szx,
        boolean sendsReceipts,
        boolean namesFormat) {
    private static final int LARGEST_SZX = BlockOption.size2Szx(1024);

    static Route of(CoapNode node, CoapCall call) {
        BlockOption wanted = call.options().getBlock2();
        return new Route(
                node,
                call.request().getSourceContext(),
                Address.of(call),
                Downloads.Lane.of(call),
                wanted == null ? LARGEST_SZX : wanted.getSzx(),
                QueueState.in(call.options()) != null,
                call.options().hasAccept());
    }

    int blockSize() {
        return BlockOption.szx2Size(szx);
    }

    /** Sends a confirmable response, and tells whether it was acknowledged, unless it is cancelled first. */
    void send(Response response, Consumer<Boolean> acknowledged) {
        response.addMessageObserver(new MessageObserverAdapter() {
            @Override
            public void onAcknowledgement() {
                node.execute(() -> acknowledged.accept(true));
            }

            @Override
            protected void failed() {
                node.execute(() -> acknowledged.accept(false));
            }
        });
        node.notify(context, address.token().getBytes(), RequestOptions.withFormat(response, namesFormat));
    }
}
