package org.ubipri.prisec.cli.doctor;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;

/** What the broker keeps. Each check removes what it has stored, and says so if it cannot. */
final class StorageChecks {
    private static final String ALLOW_RETAINED =
            "state channels and wills need them; allow retained messages (Mosquitto: retain_available true)";

    /** What a gateway asks for its CoAP observers. */
    private static final Duration SESSION_EXPIRY = Duration.ofHours(24);

    private static final int QUEUED = 20;

    private StorageChecks() {}

    static Finding retainedValues(BrokerUnderTest target) {
        if (target.announced().filter(capabilities -> !capabilities.retain()).isPresent()) {
            return Finding.problem("it has none, and " + ALLOW_RETAINED);
        }
        String topic = BrokerUnderTest.newTopic();
        byte[] value = Probe.payload(16);
        boolean taken = false;
        Finding found;
        try {
            try (Probe writer = target.connect()) {
                writer.publish(topic, value, true);
                taken = true;
            }
            try (Probe reader = target.connect()) {
                reader.subscribe(topic);
                found = reader.await(value).filter(Arrival::retained).isPresent()
                        ? Finding.ok("a later subscriber gets one")
                        : Finding.problem("a later subscriber gets none, and " + ALLOW_RETAINED);
            }
        } catch (PrisecException e) {
            found = Finding.problem(ALLOW_RETAINED + ". " + TopicChecks.sentence(e));
        }
        // Even after a failure, since the value may have been stored all the same.
        try (Probe writer = target.connect()) {
            writer.publish(topic, new byte[0], true);
        } catch (PrisecException e) {
            return taken ? leftBehind("the retained value on " + topic, e) : found;
        }
        return found;
    }

    static Finding sessions(BrokerUnderTest target) {
        if (target.endpoint().options().oneConnection()) {
            return Finding.unknown("not tried, since a session needs a connection of its own");
        }
        String id = target.cleanSession().clientId();
        Finding found;
        try {
            found = trySession(target, new BrokerSession(id, true, SESSION_EXPIRY));
        } catch (PrisecException e) {
            found = Finding.problem(
                    "readers that are away would lose messages; allow persistent sessions. " + TopicChecks.sentence(e));
        }
        try {
            target.connectNewest(new BrokerSession(id, false, null)).close();
        } catch (PrisecException e) {
            return leftBehind("the session " + id, e);
        }
        return found;
    }

    private static Finding trySession(BrokerUnderTest target, BrokerSession session) {
        String topic = BrokerUnderTest.newTopic();
        List<byte[]> messages =
                Stream.generate(() -> Probe.payload(16)).limit(QUEUED).toList();
        Long granted;
        try (Probe reader = target.connectNewest(session)) {
            reader.subscribe(topic);
            granted = reader.capabilities().sessionExpirySeconds();
        }
        try (Probe writer = target.connect()) {
            messages.forEach(message -> writer.publish(topic, message, false));
        }
        int kept = 0;
        try (Probe reader = target.connectNewest(session)) {
            if (!reader.capabilities().resumed()) {
                return Finding.problem(
                        "it keeps none, so readers that are away lose messages; allow persistent sessions");
            }
            while (kept < QUEUED
                    && reader.await(messages.toArray(byte[][]::new)).isPresent()) {
                kept++;
            }
        }
        if (kept < QUEUED) {
            return Finding.problem("it kept " + kept + " of " + QUEUED + " messages for a reader that was away;"
                    + " lengthen its queues (Mosquitto: max_queued_messages)");
        }
        if (target.announced().isEmpty()) {
            return Finding.warning("they work, but without MQTT 5 none can expire. So only named sessions are used,"
                    + " and other readers are told of a gap after they were away");
        }
        return granted != null && granted < SESSION_EXPIRY.toSeconds()
                ? Finding.warning("it keeps one for " + granted + " seconds, where the gateway asks for "
                        + SESSION_EXPIRY.toHours() + " hours; raise its limit on session expiry")
                : Finding.ok("it kept " + QUEUED + " messages for a reader that was away");
    }

    private static Finding leftBehind(String what, PrisecException failure) {
        return Finding.problem(
                what + " could not be removed; remove it at the broker. " + TopicChecks.sentence(failure));
    }
}
