package org.ubipri.prisec.spring.autoconfigure;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/**
 * The starter's settings. What can hold a secret is bound as text, since Spring Boot quotes a value that it cannot convert.
 *
 * @param enabled Whether to set up PRISEC. Without it there is no client, and no listener is called.
 * @param url URL of the broker (mqtt, mqtts, ws or wss), or of the gateway's CoAP port (coap).
 * @param credentials Location of the device's credentials: a file's path, or a resource such as classpath:hub.json.
 * @param timeout How long a call waits for a connection or a key. A number without a unit is in seconds.
 */
@ConfigurationProperties("prisec")
record PrisecProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable String url,
        @Nullable String credentials,

        @DefaultValue("8s") @DurationUnit(ChronoUnit.SECONDS)
        Duration timeout,

        @Nullable Ssl ssl,
        @Nullable Mqtt mqtt) {

    /**
     * TLS to the broker.
     *
     * @param bundle Name of the SSL bundle that has the authorities to trust, and any client certificate.
     */
    record Ssl(@Nullable String bundle) {}

    /**
     * The options of an MQTT client.
     *
     * @param session Name of a persistent session, which keeps messages while the application is not running.
     * @param username User name for an outside broker, in place of the device's own login.
     * @param password Password for an outside broker.
     * @param clientId MQTT client id, for a broker that allows only certain ones.
     * @param version Version of MQTT: 3.1.1 or 5.
     * @param qos Quality of service of publications: 0 or 1.
     * @param keepAlive How long a connection may be quiet. A number without a unit is in seconds.
     * @param topicPrefix Segments that a bridge puts before every topic.
     * @param oneConnection Whether to use a single connection, for a broker that allows a login no more.
     */
    record Mqtt(
            @Nullable String session,
            @Nullable String username,
            @Nullable String password,
            @Nullable String clientId,
            @DefaultValue("3.1.1") String version,
            @DefaultValue("1") int qos,

            @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS)
            Duration keepAlive,

            @Nullable String topicPrefix,
            @DefaultValue("false") boolean oneConnection,
            @Nullable LastWill will) {
        @Override
        public String toString() {
            return "PRISEC's MQTT settings";
        }
    }

    /**
     * What the broker publishes if the application vanishes.
     *
     * @param topic Topic of the will, on a channel of kind state.
     * @param payload Text of the will.
     */
    record LastWill(
            @Nullable String topic, @DefaultValue("") String payload) {
        @Override
        public String toString() {
            return "a will on " + topic;
        }
    }

    @Override
    public String toString() {
        return "PRISEC's settings";
    }
}
