package org.ubipri.prisec.gateway.coap.observe;

import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTENT;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.gateway.coap.blockwise.BlockSource;
import org.ubipri.prisec.gateway.coap.blockwise.Downloads;
import org.ubipri.prisec.gateway.coap.exchange.CoapCall;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;

/**
 * One notification in flight, until it is acknowledged. A block-wise one has arrived with its receipt or, for a client
 * that sends none, once its last block has been fetched.
 */
final class PendingNotification implements Downloads.Transfer {
    enum End {
        ARRIVED,
        /** It was reset, or every retransmission went unanswered. */
        UNANSWERED,
        /** The observer stopped asking for its blocks. */
        STALLED,
        /** The observer acknowledged the first block and asked for no other. */
        REFUSED
    }

    /** Requests for blocks are small and their source can be forged, so they get no more than honest losses need. */
    private static final int MAX_REPEATS = 8;

    private final BlockSource notification;
    private final ObserverEndpoint endpoint;
    private final Downloads downloads;
    private final Consumer<End> ended;
    private final byte[] etag;
    private final Response first;
    private long heardAt = System.nanoTime();
    private int served;
    private int repeats;
    private boolean acknowledged;
    private boolean over;

    PendingNotification(
            BlockSource notification, ObserverEndpoint endpoint, int number, Downloads downloads, Consumer<End> ended) {
        this.notification = notification;
        this.endpoint = endpoint;
        this.downloads = downloads;
        this.ended = ended;
        this.etag = ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
        this.first = block(endpoint.szx(), 0, notification.firstBlock(endpoint.blockSize()));
        first.getOptions().setObserve(number);
        this.served = first.getPayloadSize();
    }

    static boolean isBlockwise(BlockSource notification, ObserverEndpoint endpoint) {
        return notification.length() > endpoint.blockSize();
    }

    ObserverEndpoint endpoint() {
        return endpoint;
    }

    void start(@Nullable QueueState queue) {
        if (queue != null) {
            queue.addTo(first.getOptions());
        }
        if (isBlockwise(notification, endpoint)) {
            first.getOptions().setSize2(notification.length());
            downloads.begin(endpoint.downloadKey(), this);
        }
        endpoint.send(first, this::answered);
    }

    @Override
    public boolean serve(CoapCall call, BlockOption wanted) {
        int offset = wanted.getOffset();
        repeats = offset < served ? repeats + 1 : 0;
        if (offset > served || offset >= notification.length() || repeats > MAX_REPEATS) {
            return false;
        }
        Response response;
        try {
            response = block(wanted.getSzx(), wanted.getNum(), notification.slice(offset, wanted.getSize()));
        } catch (IOException e) {
            // It stalls, and is read from the queue again.
            return false;
        }
        acknowledged = true;
        first.cancel();
        heardAt = System.nanoTime();
        served = Math.max(served, offset + response.getPayloadSize());
        if (served < notification.length() || endpoint.sendsReceipts()) {
            call.answerAndForget(response);
        } else {
            // Remembered, because a retransmission of it will find the next notification in its place.
            call.answer(response);
            end(End.ARRIVED);
        }
        return true;
    }

    @Override
    public void confirm(OptionSet options) {
        if (served == notification.length() && options.containsETag(etag)) {
            end(End.ARRIVED);
        }
    }

    boolean isUnansweredFor(Duration time) {
        return !acknowledged && CoapLimits.hasPassed(time, heardAt);
    }

    void endIfStalled(Duration stall) {
        if (acknowledged && CoapLimits.hasPassed(stall, heardAt)) {
            end(served > first.getPayloadSize() ? End.STALLED : End.REFUSED);
        }
    }

    void end(End end) {
        if (!over) {
            over = true;
            if (!acknowledged) {
                first.cancel();
            }
            if (isBlockwise(notification, endpoint)) {
                downloads.end(endpoint.downloadKey());
            }
            ended.accept(end);
        }
    }

    private void answered(boolean positively) {
        if (acknowledged) {
            return;
        }
        acknowledged = positively;
        heardAt = System.nanoTime();
        if (!positively) {
            end(End.UNANSWERED);
        } else if (!isBlockwise(notification, endpoint)) {
            end(End.ARRIVED);
        }
    }

    private Response block(int szx, int index, byte[] payload) {
        int size = BlockOption.szx2Size(szx);
        Response response = new Response(CONTENT);
        response.setPayload(payload);
        if (isBlockwise(notification, endpoint)) {
            response.getOptions()
                    .setBlock2(szx, (index + 1) * size < notification.length(), index)
                    .addETag(etag);
        }
        return response;
    }
}
