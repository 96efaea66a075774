package org.ubipri.prisec.cli.doctor;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.mqtt.spi.connection.BrokerProbe;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerCapabilities;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;

/**
 * A broker that has taken the login.
 *
 * @param exactId whether it takes only the client id that the user gave
 * @param capabilities what it announces in MQTT 5; null if it has none
 */
record BrokerUnderTest(
        Endpoint endpoint, boolean exactId, @Nullable BrokerCapabilities capabilities) {
    /** A topic of nobody else's, among those that every gateway's login may write and read. */
    static String newTopic() {
        return BrokerProbe.OWN_TOPICS + Probe.randomName();
    }

    Optional<BrokerCapabilities> announced() {
        return Optional.ofNullable(capabilities);
    }

    /** In the version that the gateway would speak. */
    Probe connect() {
        return connect(endpoint.address().mqtt5(), cleanSession());
    }

    /** In MQTT 5 if the broker has it, since only that reports a refused publication. */
    Probe connectNewest() {
        return connectNewest(cleanSession());
    }

    Probe connectNewest(BrokerSession session) {
        return connect(capabilities != null, session);
    }

    BrokerSession cleanSession() {
        return exactId ? endpoint.options().main() : endpoint.options().other();
    }

    /** With an endpoint of its own, so that no earlier refusal is remembered in place of asking. */
    Probe connect(boolean mqtt5, BrokerSession session) {
        return new Probe(
                new Endpoint(
                        endpoint.address().speaking(mqtt5),
                        endpoint.login(),
                        endpoint.timeout(),
                        endpoint.window(),
                        endpoint.options()),
                session);
    }
}
