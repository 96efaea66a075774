package org.ubipri.prisec.coap;

import java.util.Arrays;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.coap.spi.BlockwiseBody;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.coap.spi.Resources;

/** Fetches the blocks that follow the first of a notification. */
final class Download {
    private final GatewayEndpoint gateway;
    private final Object[] etags;
    private final Consumer<byte[]> finished;
    private final Runnable failed;
    private final BlockwiseBody body = new BlockwiseBody();

    private Download(GatewayEndpoint gateway, Response first, Consumer<byte[]> finished, Runnable failed) {
        this.gateway = gateway;
        this.etags = first.getOptions().getETags().toArray();
        this.finished = finished;
        this.failed = failed;
    }

    /** Calls one of the two, and at once if the notification is whole. */
    static void complete(GatewayEndpoint gateway, Response first, Consumer<byte[]> finished, Runnable failed) {
        if (first.getOptions().hasBlock2()) {
            new Download(gateway, first, finished, failed).add(first);
        } else {
            finished.accept(first.getPayload());
        }
    }

    private void add(Response response) {
        BlockOption block = response.getOptions().getBlock2();
        if (!response.isSuccess() || block == null || !continuesBody(response, block)) {
            failed.run();
            return;
        }
        body.append(response.getPayload());
        if (!block.isM()) {
            finished.accept(body.toBytes());
            sendReceipt(response);
            return;
        }
        Request next = gateway.request(Code.FETCH, Resources.PUBSUB);
        next.getOptions().setBlock2(block.getSzx(), false, block.getNum() + 1);
        gateway.ask(next, GatewayEndpoint.MID_TRANSFER_TIMEOUT, this::add, failed);
    }

    private void sendReceipt(Response last) {
        Request receipt = gateway.request(Code.FETCH, Resources.PUBSUB);
        last.getOptions().getETags().forEach(receipt.getOptions()::addETag);
        gateway.ask(receipt, GatewayEndpoint.MID_TRANSFER_TIMEOUT, response -> {}, () -> {});
    }

    private boolean continuesBody(Response response, BlockOption block) {
        return block.getOffset() == body.length()
                && body.length() + response.getPayloadSize() <= Notification.MAX_BYTES
                && (!block.isM() || block.getNum() + 1 < Upload.MOST_BLOCKS)
                && Arrays.deepEquals(etags, response.getOptions().getETags().toArray());
    }
}
