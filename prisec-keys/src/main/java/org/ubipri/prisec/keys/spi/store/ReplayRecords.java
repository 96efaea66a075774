package org.ubipri.prisec.keys.spi.store;

import java.util.Optional;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageType;

/** What the service has seen before. It goes with the link or the key that it belongs to. */
public interface ReplayRecords {
    /** The requests of one run of a device's program, and the battery level that it reported last. */
    record Run(SeenNumbers sequences, int batteryPercent) {
        public static final Run NEW = new Run(SeenNumbers.NONE, LinkRequest.UNKNOWN_BATTERY);
    }

    /** Who asked for a key, and how. */
    enum Requester {
        /** A device, over MQTT. This is noted only for the keys of retained messages. */
        MQTT,
        /** A device, in any other way. */
        LINK,
        /** The gateway, which seals with it for the device. */
        GATEWAY
    }

    Optional<Run> run(long deviceNumber, long run);

    void putRun(long deviceNumber, long run, Run state);

    /** The counters under a key that have been opened by the gateway for a reader. */
    SeenNumbers opened(long keyId, String reader);

    void putOpened(long keyId, String reader, SeenNumbers counters);

    /**
     * The newest proven value or will that the gateway has opened on a topic for a reader.
     *
     * @param sealedAt on the clock that ages are counted by
     */
    record Newest(Position position, long sealedAt) {}

    Optional<Newest> newestOpened(String reader, String topic, MessageType type);

    void putNewestOpened(String reader, String topic, MessageType type, Newest newest);

    /** The highest counter under a key that the gateway has retained on a topic. */
    Optional<Long> retainedCounter(long keyId, String topic);

    void putRetainedCounter(long keyId, String topic, long counter);

    Optional<PendingSeals> pendingSeals(String topic);

    /** They go with the key of the last one, or at once if there is none. */
    void putPendingSeals(String topic, PendingSeals pending);

    /** Of a key that exists. */
    Requester requesterOf(long keyId);

    void noteAskedOverMqtt(long keyId);
}
