package org.ubipri.prisec.mqtt.spi.websocket;

import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.BINARY;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.CLOSE;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.CONTINUATION;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.EIGHT_BYTE_LENGTH;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.FINAL;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.LONGEST_SHORT_FRAME;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.MASKED;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.PING;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.PONG;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.TWO_BYTE_LENGTH;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketImpl;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A client's WebSocket as two streams of bytes, layered over a socket as TLS is, for one reader and one writer. The
 * libraries that run on Android read each frame whole, on threads of their own, so a reader could neither hold the
 * broker back nor wait for room before a large packet.
 */
final class WebSocket extends Socket {
    private static final int MOST_SENT_BYTES = 16_384;

    private final Socket beneath;
    private final DataInputStream in;
    private final Random masks;
    private final Lock sending = new ReentrantLock();
    private final AtomicReference<byte @Nullable []> pendingReply = new AtomicReference<>();
    private long unread;
    private boolean closedByPeer;

    WebSocket(Socket beneath, Random masks) throws IOException {
        super((SocketImpl) null);
        this.beneath = beneath;
        this.in = new DataInputStream(new BufferedInputStream(beneath.getInputStream()));
        this.masks = masks;
    }

    /** For the answer to the upgrade, which frames may follow at once. */
    InputStream unframed() {
        return in;
    }

    @Override
    public InputStream getInputStream() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                while (unread == 0 && !closedByPeer) {
                    beginFrame();
                }
                int count = closedByPeer ? -1 : in.read(target, offset, (int) Math.min(length, unread));
                unread -= Math.max(count, 0);
                return count;
            }
        };
    }

    @Override
    public OutputStream getOutputStream() {
        return new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override
            public void write(byte[] source, int offset, int length) throws IOException {
                for (int sent = 0; sent < length; sent += MOST_SENT_BYTES) {
                    byte[] frame = frame(BINARY, source, offset + sent, Math.min(MOST_SENT_BYTES, length - sent));
                    sending.lock();
                    try {
                        beneath.getOutputStream().write(frame);
                    } finally {
                        sending.unlock();
                    }
                    sendPendingReply();
                }
            }
        };
    }

    @Override
    public synchronized void setSoTimeout(int millis) throws SocketException {
        beneath.setSoTimeout(millis);
    }

    @Override
    public synchronized void close() throws IOException {
        beneath.close();
    }

    /** Where a message ends means nothing to MQTT, so fragments count like whole ones. */
    private void beginFrame() throws IOException {
        int first = in.readUnsignedByte();
        int second = in.readUnsignedByte();
        int kind = first & ~FINAL;
        long length = second == EIGHT_BYTE_LENGTH ? in.readLong() : second;
        length = second == TWO_BYTE_LENGTH ? in.readUnsignedShort() : length;
        if (second < MASKED && length >= 0 && (kind == BINARY || kind == CONTINUATION)) {
            unread = length;
        } else if (second <= LONGEST_SHORT_FRAME && first >= (FINAL | CLOSE) && kind <= PONG) {
            byte[] body = new byte[second];
            in.readFully(body);
            answer(kind, body);
        } else {
            throw new ProtocolException("this is not a WebSocket frame for MQTT");
        }
    }

    private void answer(int kind, byte[] body) throws IOException {
        if (kind == PING) {
            pendingReply.set(frame(PONG, body, 0, body.length));
        } else if (kind == CLOSE) {
            closedByPeer = true;
            pendingReply.set(frame(CLOSE, body, 0, body.length < 2 ? 0 : 2));
        }
        sendPendingReply();
    }

    /** The reader must not wait for a writer that the broker holds back, so then the writer sends it. */
    private void sendPendingReply() throws IOException {
        while (pendingReply.get() != null && sending.tryLock()) {
            try {
                byte[] frame = pendingReply.getAndSet(null);
                if (frame != null) {
                    beneath.getOutputStream().write(frame);
                }
            } finally {
                sending.unlock();
            }
        }
    }

    private byte[] frame(int kind, byte[] source, int offset, int length) {
        boolean isShort = length <= LONGEST_SHORT_FRAME;
        ByteBuffer header = ByteBuffer.allocate(isShort ? 6 : 8);
        header.put((byte) (FINAL | kind)).put((byte) (MASKED | (isShort ? length : TWO_BYTE_LENGTH)));
        if (!isShort) {
            header.putShort((short) length);
        }
        int start = header.capacity();
        byte[] frame = Arrays.copyOf(header.putInt(masks.nextInt()).array(), start + length);
        for (int i = 0; i < length; i++) {
            frame[start + i] = (byte) (source[offset + i] ^ frame[start - 4 + (i & 3)]);
        }
        return frame;
    }
}
