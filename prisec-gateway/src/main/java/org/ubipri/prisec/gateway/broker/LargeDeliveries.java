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
import java.time.Duration;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.server.LargeServerMessage;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.memory.Allowance;
import org.ubipri.prisec.gateway.memory.MemoryBudget;
import org.ubipri.prisec.spi.protocol.Envelope;

/**
 * Keeps a large message from taking memory for each of its readers. Artemis holds it in a file, and for each reader
 * copies it to the heap and then to a buffer that lasts until the reader has taken it all. Here it makes its copies within
 * the {@link MemoryBudget}, and what waits for the socket is the file itself.
 */
final class LargeDeliveries {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    /** Windows cannot delete a file that is mapped. */
    private static final boolean MAY_MAP = File.separatorChar == '/';

    private static final int COPIES = 2;

    private LargeDeliveries() {}

    /** The room for Artemis's copies of one message. */
    record Copies(LargeServerMessage message, Allowance.Claim claim) {
        void close() {
            claim.close();
        }

        /** The same bytes in the message's file, or else the copy itself. The caller releases both. */
        ByteBuf fromFile(ByteBuf copy) {
            if (!MAY_MAP) {
                return copy.retain();
            }
            try (FileChannel file =
                    FileChannel.open(message.getAppendFile().getJavaFile().toPath())) {
                return file.size() == copy.readableBytes()
                        ? Unpooled.wrappedBuffer(file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()))
                        : copy.retain();
            } catch (IOException | ActiveMQException e) {
                return copy.retain();
            }
        }
    }

    /** Waits for room, unless the message is a small one. */
    static @Nullable Copies begin(Message message) {
        if (!(message instanceof LargeServerMessage large)) {
            return null;
        }
        Allowance.Claim claim = MemoryBudget.OF_THIS_PROCESS.outgoing().ask(COPIES * sizeOf(message), () -> {});
        try {
            // Artemis cannot be told to try later, so after this it goes ahead.
            claim.await(LONGEST_WAIT);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return new Copies(large, claim);
    }

    private static long sizeOf(Message message) {
        try {
            return message.getPersistentSize();
        } catch (ActiveMQException e) {
            return Envelope.MAX_BYTES;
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
