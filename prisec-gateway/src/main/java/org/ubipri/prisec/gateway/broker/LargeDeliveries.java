package org.ubipri.prisec.gateway.broker;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.server.LargeServerMessage;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a large message from taking memory for each of its readers. Artemis holds it in a file, and for each reader
 * copies it to the heap and then to a buffer that lasts until the reader has taken it all. Here it makes its copies for
 * one reader at a time, and what waits for the socket is the file itself.
 */
final class LargeDeliveries {
    private static final long LONGEST_WAIT_SECONDS = 30;

    /** Windows cannot delete a file that is mapped. */
    private static final boolean MAY_MAP = File.separatorChar == '/';

    private final ReentrantLock copying = new ReentrantLock(true);
    private @Nullable LargeServerMessage current;

    /** The same thread then sends the message, and calls {@link #end}. */
    @SuppressWarnings("LockNotBeforeTry")
    void begin(Message message) {
        try {
            if (message instanceof LargeServerMessage large
                    && copying.tryLock(LONGEST_WAIT_SECONDS, TimeUnit.SECONDS)) {
                current = large;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void end() {
        if (copying.isHeldByCurrentThread()) {
            current = null;
            copying.unlock();
        }
    }

    /** Returns the packet with its payload in the message's file, if it has one; otherwise as it is. */
    MqttPublishMessage fromFile(MqttPublishMessage publish) {
        if (!MAY_MAP || !copying.isHeldByCurrentThread() || current == null) {
            return publish;
        }
        try (FileChannel file =
                FileChannel.open(current.getAppendFile().getJavaFile().toPath())) {
            if (file.size() != publish.payload().readableBytes()) {
                return publish;
            }
            ByteBuf mapped = Unpooled.wrappedBuffer(file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()));
            publish.release();
            return publish.replace(mapped);
        } catch (IOException | ActiveMQException e) {
            return publish;
        }
    }

    /** Sits behind the encoder, which would copy a payload. It is given a packet without one, and this puts it back. */
    @SuppressWarnings("FutureReturnValueIgnored") // The promise tells.
    static final class Splicer extends ChannelOutboundHandlerAdapter {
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
}
