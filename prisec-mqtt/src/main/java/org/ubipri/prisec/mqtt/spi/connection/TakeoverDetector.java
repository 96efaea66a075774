package org.ubipri.prisec.mqtt.spi.connection;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;

/** Notices a broker that gives all connections of a login one client id, so that each disconnects the one before. */
public final class TakeoverDetector {
    /** A takeover shows at once. A connection that is slow to answer has some other trouble. */
    private static final Duration PING_TIMEOUT = Duration.ofSeconds(1);

    private TakeoverDetector() {}

    /**
     * Tries two connections at once. On such a broker, that disconnects whoever else has the login.
     *
     * @throws PrisecException if either cannot be made
     */
    public static boolean secondEndsFirst(Endpoint endpoint) {
        // Twice, since any connection can end by chance.
        for (int trial = 0; trial < 2; trial++) {
            if (!tryTwo(endpoint)) {
                return false;
            }
        }
        return true;
    }

    public static PrisecException oneConnectionOnly(Endpoint endpoint) {
        return new PrisecException(
                Reason.TAKEN_OVER,
                "the broker at " + endpoint.address() + " ends this login's connection when it opens another, as"
                        + " Mosquitto does with use_username_as_clientid; " + ConnectFailures.USE_ONE_CONNECTION);
    }

    /** Returns a {@code fresh} connection, or closes it and throws if it was the end of the {@code earlier} one. */
    public static Connection checkCoexists(@Nullable Connection earlier, Connection fresh, Endpoint endpoint) {
        if (earlier != null && earlier.endsWithin(PING_TIMEOUT)) {
            // Otherwise the trial would end it, and fire its will.
            fresh.close();
            throw secondEndsFirst(endpoint)
                    ? oneConnectionOnly(endpoint)
                    : new PrisecException(Reason.UNREACHABLE, "the connection to " + endpoint.address() + " was lost");
        }
        return fresh;
    }

    private static boolean tryTwo(Endpoint endpoint) {
        Connection first = Connection.open(endpoint, arrival -> {});
        try {
            Connection second = Connection.open(endpoint, arrival -> {});
            try {
                return first.endsWithin(PING_TIMEOUT);
            } finally {
                second.close();
            }
        } finally {
            first.close();
        }
    }
}
