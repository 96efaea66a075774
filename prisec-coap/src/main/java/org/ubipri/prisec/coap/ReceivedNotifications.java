package org.ubipri.prisec.coap;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.BlockwiseBody;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.coap.spi.Resources;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.transport.TransportListener;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * Hands notifications to the inbox in the order in which they began to arrive. It has a thread of its own, because the
 * inbox may block while replies and hints must still get through.
 */
final class ReceivedNotifications implements AutoCloseable {
    private static final int MOST_MESSAGES = 256;
    private static final long MOST_BYTES = 2L * Notification.MAX_BYTES;

    private final GatewayEndpoint gateway;
    private final TransportListener inbox;
    private final Thread thread = DaemonThreads.named("prisec-coap-inbox").newThread(this::deliver);
    private final Deque<Slot> queue = new ArrayDeque<>();
    private long bytes;

    /** A message's slot in the queue. Until all its blocks have come, it counts as the largest there can be. */
    private static final class Slot {
        private @Nullable Notification message;

        int size() {
            return message == null ? Notification.MAX_BYTES : message.length();
        }
    }

    ReceivedNotifications(GatewayEndpoint gateway, TransportListener inbox) {
        this.gateway = gateway;
        this.inbox = inbox;
    }

    void start() {
        thread.start();
    }

    synchronized boolean isFull() {
        return queue.size() >= MOST_MESSAGES || bytes >= MOST_BYTES;
    }

    /** If a download fails, the gateway gets no receipt and sends the message again. */
    void accept(Response first, Runnable malformed) {
        Slot slot = reserve();
        if (first.getOptions().hasBlock2()) {
            new Download(first, body -> arrived(slot, body, malformed), () -> release(slot)).add(first);
        } else {
            arrived(slot, first.getPayload(), malformed);
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void arrived(Slot slot, byte[] body, Runnable malformed) {
        try {
            Notification notification = Notification.parse(body);
            if (notification.isHint()) {
                release(slot);
                inbox.linkFrame(notification.frame());
            } else {
                fill(slot, notification);
            }
        } catch (BadFrameException e) {
            release(slot);
            malformed.run();
        }
    }

    private synchronized Slot reserve() {
        Slot slot = new Slot();
        queue.add(slot);
        bytes += slot.size();
        return slot;
    }

    private synchronized void fill(Slot slot, Notification message) {
        bytes += message.length() - slot.size();
        slot.message = message;
        notifyAll();
    }

    private synchronized void release(Slot slot) {
        queue.removeLastOccurrence(slot);
        bytes -= slot.size();
        notifyAll();
    }

    private synchronized Notification next() throws InterruptedException {
        while (true) {
            Slot first = queue.peek();
            if (first != null && first.message != null) {
                queue.remove();
                bytes -= first.size();
                return first.message;
            }
            wait();
        }
    }

    private void deliver() {
        try {
            while (true) {
                Notification message = next();
                inbox.message(message.topic(), message.frame(), () -> {});
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** Fetches the blocks that follow the first of a notification. */
    private final class Download {
        private final Object[] etags;
        private final Consumer<byte[]> finished;
        private final Runnable failed;
        private final BlockwiseBody body = new BlockwiseBody();

        Download(Response first, Consumer<byte[]> finished, Runnable failed) {
            this.etags = first.getOptions().getETags().toArray();
            this.finished = finished;
            this.failed = failed;
        }

        void add(Response response) {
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
}
