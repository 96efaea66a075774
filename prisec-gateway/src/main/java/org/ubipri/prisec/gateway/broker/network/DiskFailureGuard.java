package org.ubipri.prisec.gateway.broker.network;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;
import org.apache.activemq.artemis.core.io.IOCriticalErrorListener;

/**
 * Closes a connection in place of any answer once a write to the disk has failed. Artemis notes the failure and begins
 * to stop, but then counts the write as done, and would acknowledge its message.
 */
final class DiskFailureGuard extends ChannelOutboundHandlerAdapter {
    private final IOCriticalErrorListener failures;

    DiskFailureGuard(IOCriticalErrorListener failures) {
        this.failures = failures;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the pipeline.
    public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
        if (failures.isPreviouslyFailed()) {
            ReferenceCountUtil.release(message);
            ctx.close(promise);
        } else {
            ctx.write(message, promise);
        }
    }
}
