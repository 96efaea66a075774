package org.ubipri.prisec.gateway.broker;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;
import org.apache.activemq.artemis.core.io.IOCriticalErrorListener;

/**
 * Hangs up in place of any answer once a write to the disk has failed. Artemis notes the failure and begins to stop, but
 * then counts the write as done, and would acknowledge its message.
 */
final class FailureGuard extends ChannelOutboundHandlerAdapter {
    private final IOCriticalErrorListener failures;

    FailureGuard(IOCriticalErrorListener failures) {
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
