package org.ubipri.prisec.cli.relay;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * The relay's own messages that a broker has yet to send back. If another client's equal message is taken for one, the
 * echo is relayed in its place. Thread-safe.
 */
final class Echoes {
    private static final int MOST = 100_000;

    private final Map<Echo, Integer> due = new LruMap<>(MOST);

    private record Echo(String topic, ByteBuffer digest) {}

    synchronized void expect(String topic, byte[] payload) {
        due.merge(echo(topic, payload), 1, Integer::sum);
    }

    /** Whether one like this was due, which it then no longer is. */
    synchronized boolean take(String topic, byte[] payload) {
        Echo echo = echo(topic, payload);
        Integer count = due.remove(echo);
        if (count != null && count > 1) {
            due.put(echo, count - 1);
        }
        return count != null;
    }

    private static Echo echo(String topic, byte[] payload) {
        try {
            return new Echo(
                    topic, ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(payload)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }
}
