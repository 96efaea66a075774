package org.ubipri.prisec.mqtt.spi.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.spi.text.Text;

/**
 * What a user can choose about a program's connections to one broker.
 *
 * @param clientId that of the main connection, and the start of every other's; null for random ones
 */
public record ConnectOptions(@Nullable String clientId, boolean oneConnection, int keepAliveSeconds) {
    public static final ConnectOptions DEFAULT = new ConnectOptions(null, false, 30);

    private static final int LONGEST_ID = 1024;
    public static final int LONGEST_KEEP_ALIVE = 65_535;

    public ConnectOptions withClientId(String id) {
        if (id.trim().isEmpty() || id.getBytes(UTF_8).length > LONGEST_ID || !Will.pahoAccepts(id)) {
            throw new InvalidInputException("a client id is one line of 1 to " + LONGEST_ID + " bytes, without emoji");
        }
        return new ConnectOptions(id, oneConnection, keepAliveSeconds);
    }

    public ConnectOptions withOneConnection(boolean one) {
        return new ConnectOptions(clientId, one, keepAliveSeconds);
    }

    public ConnectOptions withKeepAlive(long seconds) {
        if (seconds < 1 || seconds > LONGEST_KEEP_ALIVE) {
            throw new InvalidInputException("a keep-alive is from 1 to " + LONGEST_KEEP_ALIVE + " seconds");
        }
        return new ConnectOptions(clientId, oneConnection, (int) seconds);
    }

    /** A broker that allows only the user's very id refuses a further connection, and does not say why. */
    PrisecException withAdvice(PrisecException failure, BrokerSession session) {
        if (clientId == null || clientId.equals(session.clientId()) || !ReconnectingConnection.isRefusal(failure)) {
            return failure;
        }
        return new PrisecException(
                failure.reason(),
                failure.getMessage() + ". This was a further connection, whose client id starts with "
                        + Text.quote(clientId + "-") + "; allow such ids, or " + TakeoverDetector.USE_ONE,
                failure.getCause());
    }

    /** A clean session for the main connection. */
    public BrokerSession main() {
        return clientId == null ? other() : new BrokerSession(clientId, false, null);
    }

    /** A clean session for a further connection. */
    public BrokerSession other() {
        return new BrokerSession(newId("prisec-"), false, null);
    }

    /** A random client id, which starts with the user's if there is one, and otherwise with {@code usualStart}. */
    public String newId(String usualStart) {
        return clientId == null
                ? BrokerSession.randomId(usualStart)
                : clientId + "-" + BrokerSession.randomHex().substring(0, 8);
    }
}
