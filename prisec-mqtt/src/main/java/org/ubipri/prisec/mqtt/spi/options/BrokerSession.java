package org.ubipri.prisec.mqtt.spi.options;

import java.security.SecureRandom;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The session that a connection asks its broker for.
 *
 * @param persistent whether it outlives the connection
 * @param expiry for how long it does on MQTT 5; null for as long as the broker allows, as always on 3.1.1
 */
public record BrokerSession(
        String clientId, boolean persistent, @Nullable Duration expiry) {
    /** The start of the client id of a session that lasts for one run of a program. */
    public static final String RUN_PREFIX = "prisec-run";

    /** How long such a session waits for a client that has vanished. */
    public static final Duration RUN_EXPIRY = Duration.ofHours(1);

    /**
     * This marks the client id of a link's clean session. The embedded broker answers it with "session present", which
     * no other broker may. MQTT 3.1.1 has no other way for a broker to say which it is.
     */
    public static final String LINK_PREFIX = "prisec-link";

    /** The most that every broker must take. */
    private static final int ID_LENGTH = 23;

    private static final SecureRandom RANDOM = new SecureRandom();

    public static BrokerSession ofLink() {
        return new BrokerSession(randomId(LINK_PREFIX), false, null);
    }

    /** Its client id starts as the user's does, for a broker that allows no other. */
    public static BrokerSession ofLink(String usersId) {
        return new BrokerSession(usersId + "-" + randomId(LINK_PREFIX), false, null);
    }

    public static BrokerSession named(String clientId) {
        return new BrokerSession(clientId, true, null);
    }

    public static String randomId(String prefix) {
        return (prefix + randomHex()).substring(0, ID_LENGTH);
    }

    public static String randomHex() {
        return String.format(Locale.ROOT, "%016x", RANDOM.nextLong());
    }
}
