package org.ubipri.prisec.gateway.broker.network;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the MQTT encoder from copying a large payload. The encoder is given the packet without it, and this puts it
 * back afterwards.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write is reported through its promise.
final class PayloadSplicer extends ChannelOutboundHandlerAdapter {
    private @Nullable ByteBuf payload;

    /** Returns what is to be written next. */
    MqttPublishMessage takePayload(MqttPublishMessage publish) {
        payload = publish.payload();
        return publish.replace(Unpooled.EMPTY_BUFFER);
    }

    @Override
    public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
        ByteBuf taken = payload;
        payload = null;
        if (taken == null) {
            ctx.write(message, promise);
            return;
        }
        ByteBuf encoded = (ByteBuf) message;
        ByteBuf header = ctx.alloc().buffer().writeByte(encoded.readByte());
        encoded.readerIndex(encoded.forEachByte(lengthByte -> lengthByte < 0) + 1);
        for (int length = encoded.readableBytes() + taken.readableBytes(); length > 0; length >>= 7) {
            header.writeByte(length > 0x7f ? length | 0x80 : length);
        }
        ctx.write(header.writeBytes(encoded), ctx.voidPromise());
        encoded.release();
        ctx.write(taken, promise);
    }
}
