package org.ubipri.prisec.gateway.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A client's side of WebSocket, spelled out. As a stream it gives the payloads of the broker's frames. */
public final class RawWebSocket extends InputStream {
    public static final int BINARY = 0x82;
    public static final int CLOSE = 0x88;

    /** With the key of RFC 6455's example. */
    public static final String UPGRADE = "GET /mqtt HTTP/1.1\r\nHost: gateway\r\nUpgrade: websocket\r\n"
            + "Connection: Upgrade\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n"
            + "Sec-WebSocket-Protocol: mqtt\r\n\r\n";

    private final DataInputStream in;
    private long unread;

    RawWebSocket(InputStream in) throws IOException {
        this.in = new DataInputStream(in);
        assertThat(head(in)).startsWith("HTTP/1.1 101").contains("s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
    }

    public static String head(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            head.append((char) new DataInputStream(in).readUnsignedByte());
        }
        return head.toString();
    }

    public static byte[] upgrade() {
        return UPGRADE.getBytes(US_ASCII);
    }

    public static byte[] frame(int first, byte[] payload) {
        ByteBuffer frame = ByteBuffer.allocate(14 + payload.length).put((byte) first);
        if (payload.length < 126) {
            frame.put((byte) (0x80 | payload.length));
        } else if (payload.length < 1 << 16) {
            frame.put((byte) 0xfe).putShort((short) payload.length);
        } else {
            frame.put((byte) 0xff).putLong(payload.length);
        }
        byte[] mask = {0x37, (byte) 0xfa, 0x21, 0x3d};
        frame.put(mask);
        for (int i = 0; i < payload.length; i++) {
            frame.put((byte) (payload[i] ^ mask[i % 4]));
        }
        return Arrays.copyOf(frame.array(), frame.position());
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (unread == 0) {
            int first = in.read();
            if (first < 0 || first == CLOSE) {
                return -1;
            }
            assertThat(first).isEqualTo(BINARY);
            int size = in.readUnsignedByte();
            unread = size == 127 ? in.readLong() : size == 126 ? in.readUnsignedShort() : size;
            assertThat(unread).isBetween(1L, 1L << 16);
        }
        int count = in.read(target, offset, (int) Math.min(length, unread));
        unread -= Math.max(count, 0);
        return count;
    }
}
