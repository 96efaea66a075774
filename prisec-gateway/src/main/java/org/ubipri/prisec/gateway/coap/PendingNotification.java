package org.ubipri.prisec.gateway.coap;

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

/**
 * One notification on its way, until it is acknowledged. A large one has arrived with its receipt or, for a client that
 * sends none, once its last block has been fetched.
 */
final class PendingNotification {
    enum End {
        ARRIVED,
        /** It was reset, or every retransmission went unanswered. */
        UNHEARD,
        /** The observer stopped asking for its blocks. */
        STALLED,
        /** The observer acknowledged the first block and asked for no other. */
        REFUSED
    }

    interface Body {
        int length();

        byte[] firstBlock(int size);

        byte[] slice(int offset, int size) throws IOException;
    }

    /** Requests for blocks are small and their source can be forged, so they get no more than honest losses need. */
    private static final int MOST_REPEATS = 8;

    private final Body notification;
    private final Route route;
    private final Downloads downloads;
    private final Consumer<End> ended;
    private final byte[] etag;
    private final Response first;
    private long heardAt = System.nanoTime();
    private int served;
    private int repeats;
    private boolean acknowledged;
    private boolean over;

    PendingNotification(Body notification, Route route, int number, Downloads downloads, Consumer<End> ended) {
        this.notification = notification;
        this.route = route;
        this.downloads = downloads;
        this.ended = ended;
        this.etag = ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
        this.first = block(route.szx(), 0, notification.firstBlock(route.blockSize()));
        first.getOptions().setObserve(number);
        this.served = first.getPayloadSize();
    }

    static boolean isBlockwise(Body notification, Route route) {
        return notification.length() > route.blockSize();
    }

    Route route() {
        return route;
    }

    void start(@Nullable QueueState queue) {
        if (queue != null) {
            queue.addTo(first.getOptions());
        }
        if (isBlockwise(notification, route)) {
            first.getOptions().setSize2(notification.length());
            downloads.enter(route.lane(), this);
        }
        route.send(first, this::answered);
    }

    /** Answers a request for a later block, unless it is out of turn. */
    boolean serve(CoapCall call, BlockOption wanted) {
        int offset = wanted.getOffset();
        repeats = offset < served ? repeats + 1 : 0;
        if (offset > served || offset >= notification.length() || repeats > MOST_REPEATS) {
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
        if (served < notification.length() || route.sendsReceipts()) {
            call.answerAndForget(response);
        } else {
            // Remembered, because a retransmission of it will find the lane gone on to the next.
            call.answer(response);
            end(End.ARRIVED);
        }
        return true;
    }

    /** Whether a request with these ETags is its receipt. */
    boolean isConfirmedBy(OptionSet options) {
        return served == notification.length() && options.containsETag(etag);
    }

    boolean isUnheardFor(Duration time) {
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
            if (isBlockwise(notification, route)) {
                downloads.leave(route.lane());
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
            end(End.UNHEARD);
        } else if (!isBlockwise(notification, route)) {
            end(End.ARRIVED);
        }
    }

    private Response block(int szx, int index, byte[] payload) {
        int size = BlockOption.szx2Size(szx);
        Response response = new Response(CONTENT);
        response.setPayload(payload);
        if (isBlockwise(notification, route)) {
            response.getOptions()
                    .setBlock2(szx, (index + 1) * size < notification.length(), index)
                    .addETag(etag);
        }
        return response;
    }
}
