package org.ubipri.prisec.mqtt.spi.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;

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

    /** A clean session for the main connection. */
    public BrokerSession main() {
        return clientId == null ? other() : new BrokerSession(clientId, false, null);
    }

    /** A clean session for a further connection. */
    public BrokerSession other() {
        return new BrokerSession(newId("prisec-"), false, null);
    }

    /** A session that lasts for this run of the program. */
    public BrokerSession forThisRun() {
        return new BrokerSession(newId(BrokerSession.RUN_PREFIX), true, BrokerSession.RUN_EXPIRY);
    }

    /** A random client id, which starts with the user's if there is one, and otherwise with {@code usualStart}. */
    private String newId(String usualStart) {
        return clientId == null
                ? BrokerSession.randomId(usualStart)
                : clientId + "-" + BrokerSession.randomHex().substring(0, 8);
    }
}
