package org.ubipri.prisec.gateway.web.limits;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Enumeration;

/** Bytes in small arrays, so that a large body is never copied to grow and can be freed while it is parsed. */
final class Blocks {
    private static final int BLOCK_BYTES = 64 << 10;

    private final Deque<byte[]> blocks = new ArrayDeque<>();
    private int length;

    int length() {
        return length;
    }

    /** Reads to the end of the stream, or until there are {@code most} bytes in all. */
    void readUpTo(InputStream in, int most) throws IOException {
        boolean ended = false;
        while (!ended && length < most) {
            int wanted = Math.min(BLOCK_BYTES, most - length);
            byte[] block = in.readNBytes(wanted);
            blocks.add(block);
            length += block.length;
            ended = block.length < wanted;
        }
    }

    byte[] start(int bytes) {
        return Arrays.copyOf(blocks.element(), bytes);
    }

    boolean contains(byte wanted) {
        for (byte[] block : blocks) {
            for (byte each : block) {
                if (each == wanted) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Each block is freed once it has been read. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing newer.
    InputStream drain() {
        return new SequenceInputStream(new Enumeration<InputStream>() {
            @Override
            public boolean hasMoreElements() {
                return !blocks.isEmpty();
            }

            @Override
            public InputStream nextElement() {
                return new ByteArrayInputStream(blocks.remove());
            }
        });
    }

    byte[] drainToArray() {
        byte[] all = new byte[length];
        for (int at = 0; !blocks.isEmpty(); ) {
            byte[] block = blocks.remove();
            System.arraycopy(block, 0, all, at, block.length);
            at += block.length;
        }
        return all;
    }
}
