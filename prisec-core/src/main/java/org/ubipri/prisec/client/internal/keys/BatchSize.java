package org.ubipri.prisec.client.internal.keys;

import org.ubipri.prisec.spi.protocol.FreshKey;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** Counts requests into a BATCH, for as long as both it and its likely answer fit the transport's frame. */
final class BatchSize {
    /** With a scope and a writer's id of usual lengths. An answer that does not fit after all is asked for again. */
    private static final int GRANT_BYTES = 180;

    private static final int LEASE_BYTES = 15;
    private static final int LENGTH_BYTES = 2;

    private final int room;
    private int parts;
    private int requestBytes;
    private int answerBytes;

    BatchSize(int frameBytes) {
        room = frameBytes - RequestHeader.MAX_OVERHEAD_BYTES - FreshKey.OVERHEAD_BYTES;
    }

    static boolean isBatchable(LinkRequest request) {
        return !(request instanceof LinkRequest.Write || request instanceof LinkRequest.Listen);
    }

    /** The first always fits. */
    boolean tryAdd(LinkRequest request) {
        requestBytes += LENGTH_BYTES + request.encode().length;
        answerBytes += request instanceof LinkRequest.Read ? GRANT_BYTES : LEASE_BYTES;
        return ++parts == 1 || (parts <= LinkRequest.Batch.MAX_PARTS && Math.max(requestBytes, answerBytes) <= room);
    }
}
