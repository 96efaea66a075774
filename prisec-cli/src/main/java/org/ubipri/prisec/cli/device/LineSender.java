package org.ubipri.prisec.cli.device;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.gateway.util.Futures;
import org.ubipri.prisec.spi.protocol.Envelope;

/** Publishes a stream line by line, without waiting for each, and stops at the first that fails. */
final class LineSender {
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    private final InputStream in;
    private final Function<byte[], Delivery> send;
    private final CompletableFuture<Void> outcome = new CompletableFuture<>();

    /** The lines on their way, and one more until the input ends. */
    private final AtomicLong unfinished = new AtomicLong(1);

    private LineSender(InputStream in, Function<byte[], Delivery> send) {
        this.in = new BufferedInputStream(in);
        this.send = send;
    }

    static void sendAll(InputStream in, Function<byte[], Delivery> send) {
        LineSender sender = new LineSender(in, send);
        // On a thread of its own, so that a failure is reported while a slow source keeps the next line back.
        Thread reader = new Thread(sender::readAndSend, "prisec-lines");
        reader.setDaemon(true);
        reader.start();
        Futures.outcomeOf(sender.outcome);
    }

    private void readAndSend() {
        try {
            skipByteOrderMark();
            for (long number = 1; !outcome.isDone(); number++) {
                byte[] line = nextLine(number);
                if (line == null) {
                    break;
                }
                String where = "line " + number + ": ";
                unfinished.incrementAndGet();
                send.apply(line)
                        .whenDone(
                                this::finishOne,
                                failure -> outcome.completeExceptionally(
                                        new PrisecException(failure.reason(), where + failure.getMessage())));
            }
            finishOne();
        } catch (IOException e) {
            outcome.completeExceptionally(new IllegalStateException("standard input failed: " + e.getMessage(), e));
        } catch (RuntimeException e) {
            outcome.completeExceptionally(e);
        }
    }

    private void finishOne() {
        if (unfinished.decrementAndGet() == 0) {
            outcome.complete(null);
        }
    }

    /** Byte by byte, since a short first line must not wait for a third byte. */
    private void skipByteOrderMark() throws IOException {
        in.mark(BYTE_ORDER_MARK.length);
        for (byte expected : BYTE_ORDER_MARK) {
            if (in.read() != Byte.toUnsignedInt(expected)) {
                in.reset();
                return;
            }
        }
    }

    private byte @Nullable [] nextLine(long number) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        int next = in.read();
        if (next < 0) {
            return null;
        }
        for (; next >= 0 && next != '\n'; next = in.read()) {
            if (line.size() > Envelope.MAX_PAYLOAD_BYTES) {
                throw new InvalidInputException("line " + number, "it is longer than the limit of 16 MiB");
            }
            line.write(next);
        }
        byte[] bytes = line.toByteArray();
        return bytes.length > 0 && bytes[bytes.length - 1] == '\r' ? Arrays.copyOf(bytes, bytes.length - 1) : bytes;
    }
}
