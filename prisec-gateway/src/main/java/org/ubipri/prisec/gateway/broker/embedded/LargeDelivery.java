package org.ubipri.prisec.gateway.broker.embedded;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.time.Duration;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.server.LargeServerMessage;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.files.MappedFiles;
import org.ubipri.prisec.gateway.memory.Allowance;
import org.ubipri.prisec.gateway.memory.MemoryBudget;
import org.ubipri.prisec.spi.protocol.Envelope;

/**
 * Keeps a large message from taking memory for each of its readers. Artemis holds it in a file, and for each reader
 * copies it to the heap and then to a buffer that lasts until the reader has taken it all. Here it makes its copies within
 * the {@link MemoryBudget}, and what waits for the socket is the file itself.
 *
 * @param claim the room for Artemis's copies of the message
 */
record LargeDelivery(LargeServerMessage message, Allowance.Claim claim) {
    private static final Duration MAX_WAIT = Duration.ofSeconds(30);

    private static final int COPIES = 2;

    /** Waits for room, unless the message is a small one. */
    static @Nullable LargeDelivery begin(Message message) {
        if (!(message instanceof LargeServerMessage large)) {
            return null;
        }
        Allowance.Claim claim = MemoryBudget.OF_THIS_PROCESS.outgoing().ask(COPIES * sizeOf(message), () -> {});
        try {
            // Artemis cannot be told to try later, so after this it goes ahead.
            claim.await(MAX_WAIT);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return new LargeDelivery(large, claim);
    }

    void close() {
        claim.close();
    }

    /** The same bytes in the message's file, or else the copy itself. The caller releases both. */
    ByteBuf fromFile(ByteBuf copy) {
        if (!MappedFiles.ALLOWED) {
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

    private static long sizeOf(Message message) {
        try {
            return message.getPersistentSize();
        } catch (ActiveMQException e) {
            return Envelope.MAX_BYTES;
        }
    }
}
