package org.ubipri.prisec.keys.spi.link;

import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.spi.site.TopicRights;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Orphans;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * The key service as transports meet it. Thread-safe. Calls may wait for the store, so keep them off network threads,
 * and they throw when the store fails. Many calls at once share a commit.
 */
public interface LinkService {
    /** A reply frame, with the device and the request that it is for. */
    final class Answer {
        private final String device;
        private final RequestHeader request;
        private final Supplier<byte[]> seal;
        private byte @Nullable [] reply;

        public Answer(String device, RequestHeader request, Supplier<byte[]> seal) {
            this.device = device;
            this.request = request;
            this.seal = seal;
        }

        public String device() {
            return device;
        }

        public RequestHeader request() {
            return request;
        }

        /** The first caller seals it, so that X25519 does not hold up the store's thread. */
        public synchronized byte[] reply() {
            if (reply == null) {
                reply = seal.get();
            }
            return reply;
        }
    }

    /** An authentic LISTEN that has not registered before, whether it was allowed or refused. */
    record Registration(Listener listener, long sequence, boolean allowed, byte[] reply) {}

    /** One run of a device that has registered for one filter. */
    record Listener(String device, long run, TopicFilter filter) {}

    /** Answers a request frame, unless it is not authentic or is a replay. A RENEW or a CHECK may be answered again. */
    Optional<Answer> answer(byte[] request);

    /** As {@link #answer(byte[])}, but it waits for no disk, so a network thread may call it. */
    void answer(byte[] request, Callback<Optional<Answer>> callback);

    /** As {@link #answer(byte[])}, for a request that came over MQTT. */
    Optional<Answer> answerOverMqtt(byte[] request);

    /** As {@link #answerOverMqtt(byte[])}, but it waits for no disk. It gives nothing if no longer wanted in its turn. */
    default void answerOverMqtt(byte[] request, BooleanSupplier wanted, Callback<Optional<Answer>> callback) {
        callback.endWith(() -> wanted.getAsBoolean() ? answerOverMqtt(request) : Optional.empty());
    }

    /** As {@link #answer}, for a LISTEN that asks for messages to be sent to its sender: a replay of it gets nothing. */
    Optional<Registration> register(byte[] listenRequest);

    /** Whether an envelope is under an active key, within that key's scope, and has the right tag and proof. */
    boolean verifies(String topic, byte[] envelope);

    /**
     * As {@link #verifies(String, byte[])}, but it waits for no disk. For short envelopes only, since the tag
     * may be checked on the store's thread.
     */
    void verifies(String topic, byte[] envelope, Callback<Boolean> callback);

    /** Whether this is the MQTT password of the device's current credentials, or of the next, which it makes current. */
    boolean admits(String device, String mqttPassword);

    /** Notes a wrong MQTT login or REST token in the audit trail. {@code user} is written only if a device has that name. */
    void loginFailed(String protocol, @Nullable String user, String address);

    /** Notes in the audit trail that the broker has refused or dropped a device's messages. */
    void overQuota(String device, String code, String detail);

    /** The device that a key was made for, for as long as the key is known. */
    Optional<String> writerOf(long keyId);

    /** What these writers may have retained that has outlived its device or channel, as after a crash. */
    Orphans orphansOf(Set<String> writers);

    /** Quick when the device's rights have not changed since the last call, so it can be asked for each message. */
    TopicRights rightsOf(String device);

    /** Gives each device, with a hint frame, the hints about keys that it may still be using. For when some were lost. */
    void repeatHints(BiConsumer<String, byte[]> hints);

    void watch(Watcher watcher);

    /** Transports hold messages to the payload's limit. */
    DeviceLimits limits();

    /** Hears of changes once they are committed, before their cause gets its answer. It must not block. */
    interface Watcher extends Store.Replica {
        @Override
        default void hint(String device, byte[] frame) {}

        /** As {@link #hint}, from another service on the same store, which has passed it to its own connections. */
        default void hintFromReplica(String device, byte[] frame) {
            hint(device, frame);
        }

        /** Notices from another service on the same store may have been lost. */
        default void missedReplicaNotices() {}

        @Override
        default void loggedOut(String device) {}

        /** A device or a channel has been deleted. This alone may block: it comes after every watcher's other notices. */
        default void deleted(Orphans orphans) {}

        /** An event of the audit trail, whether it has a line of its own there or is counted in one. */
        default void happened(Event event) {}

        /** The device has made an authentic request. The battery is over 100 if it has not reported it. */
        default void seen(String device, int batteryPercent) {}

        /** How long a request took, with the wait for its commit. */
        default void answered(long nanos) {}

        /** As {@link #answered}, for the check of an envelope. */
        default void verified(long nanos) {}
    }
}
