package org.ubipri.prisec.gateway.broker.network;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.stream.ChunkedStream;
import io.netty.handler.stream.ChunkedWriteHandler;

/**
 * Passes a large payload on in slices, as fast as the reader takes them. TLS would otherwise encrypt all of it at once
 * for each reader, and some WebSocket clients take no frame above 64 KiB.
 */
final class SlicedWrites extends ChunkedWriteHandler {
    static final int SLICE_BYTES = 64 << 10;

    @Override
    public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) throws Exception {
        if (message instanceof ByteBuf bytes && bytes.readableBytes() > SLICE_BYTES) {
            super.write(ctx, new ChunkedStream(new ByteBufInputStream(bytes, true), SLICE_BYTES), promise.unvoid());
        } else {
            super.write(ctx, message, promise);
        }
    }
}
