package org.ubipri.prisec.gateway.coap.observe;

import java.util.function.Consumer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.elements.EndpointContext;
import org.ubipri.prisec.coap.spi.CoapNode;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.coap.spi.RequestOptions;
import org.ubipri.prisec.gateway.coap.blockwise.Downloads;
import org.ubipri.prisec.gateway.coap.exchange.CoapCall;

/** Where an observer's notifications go and in what form, as its latest FETCH asked. */
record ObserverEndpoint(
        CoapNode node,
        EndpointContext context,
        ObservationKey observation,
        Downloads.Key downloadKey,
        int szx,
        boolean sendsReceipts,
        boolean namesFormat) {
    private static final int LARGEST_SZX = BlockOption.size2Szx(1024);

    static ObserverEndpoint of(CoapNode node, CoapCall call) {
        BlockOption wanted = call.options().getBlock2();
        return new ObserverEndpoint(
                node,
                call.request().getSourceContext(),
                ObservationKey.of(call),
                Downloads.Key.of(call),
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
        node.notify(context, observation.token().getBytes(), RequestOptions.withFormat(response, namesFormat));
    }
}
