package org.ubipri.prisec.gateway.web.limits;

import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.keys.spi.link.HeapPlan;

/**
 * What a REST client may ask.
 *
 * @param fileBytes the most for a site file or a sheet of evidence
 * @param failedLogins the wrong tokens that one address may send in a burst
 * @param connections the most that have shown a token, and again the most that have not
 */
public record WebLimits(int bodyBytes, int fileBytes, int nesting, int failedLogins, int connections) {
    /** A connection with a request in it takes about 100 kB. */
    public static int defaultConnections() {
        return (int) Math.max(128, Math.min(1024, HeapPlan.OF_THIS_PROCESS.heapBytes() >> 20));
    }

    /** 16 MiB for a heap of up to 512 MiB, and more in step with it. */
    public static int defaultFileBytes() {
        return (int)
                Math.max(16 << 20, Math.min(InputFiles.LARGEST_SITE_BYTES, HeapPlan.OF_THIS_PROCESS.heapBytes() / 32));
    }

    /** Tomcat's share in the limits, as Spring Boot's properties. */
    public Map<String, Object> forTomcat() {
        // The rest is for connections that have been cut, until Tomcat has closed them.
        int sockets = 2 * connections + 32;
        return Map.of(
                "server.tomcat.max-connections", sockets,
                "server.tomcat.accept-count", sockets,
                // With a worker for every connection, none that stalls can keep another waiting.
                "server.tomcat.threads.max", sockets,
                // A client that is still sending when the connection closes would never read why it was refused.
                "server.tomcat.max-swallow-size",
                        Math.min(Integer.MAX_VALUE, 2L * Math.max(bodyBytes, fileBytes) + (2 << 20)) + "B");
    }

    /** The parsers stop at 64 levels. This is for an operator who wants fewer. */
    @Nullable
    Object checkNesting(@Nullable Object tree) {
        checkNesting(tree, 0);
        return tree;
    }

    private void checkNesting(@Nullable Object value, int depth) {
        Object inside = value instanceof Map<?, ?> members ? members.values() : value;
        if (inside instanceof Collection<?> items) {
            if (depth == nesting) {
                throw new InvalidInputException(
                        "the body is nested deeper than the limit of " + nesting + " levels (prisec.limits.nesting)");
            }
            items.forEach(item -> checkNesting(item, depth + 1));
        }
    }
}
