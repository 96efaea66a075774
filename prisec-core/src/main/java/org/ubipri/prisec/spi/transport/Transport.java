package org.ubipri.prisec.spi.transport;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/**
 * Carries a client's bytes and knows nothing of keys. Apart from {@link #connect}, {@link #checkTopic} and
 * {@link #close}, its methods are called from one thread, and neither block nor throw.
 */
public interface Transport {
    /** How a publication ended. */
    final class Outcome {
        /** The broker has it. */
        public static final Outcome DELIVERED = new Outcome(Kind.DELIVERED, null);

        /** The gateway does not take it under this key: CoAP's 4.01. */
        public static final Outcome UNAUTHORIZED = new Outcome(Kind.UNAUTHORIZED, null);

        /** It may or may not have arrived. The client will send the same bytes again until its timeout. */
        public static final Outcome LOST = new Outcome(Kind.LOST, null);

        /** Not a byte of it left, as while disconnected. The client will seal it anew and try until its timeout. */
        public static final Outcome NOT_SENT = new Outcome(Kind.NOT_SENT, null);

        /** The broker says that this login may not publish it, and no more is known. */
        public static final Outcome FORBIDDEN = new Outcome(Kind.FORBIDDEN, null);

        public static final Outcome TOO_LARGE = new Outcome(Kind.TOO_LARGE, null);

        /** The server hands out keys and carries no messages: CoAP's 5.01. */
        public static final Outcome NO_BROKER = new Outcome(Kind.NO_BROKER, null);

        public enum Kind {
            DELIVERED,
            UNAUTHORIZED,
            LOST,
            NOT_SENT,
            FORBIDDEN,
            TOO_LARGE,
            NO_BROKER,
            REFUSED
        }

        public final Kind kind;
        public final @Nullable PrisecException refusal;

        private Outcome(Kind kind, @Nullable PrisecException refusal) {
            this.kind = kind;
            this.refusal = refusal;
        }

        /** The broker will not take it, and the application is to be told so in these words. */
        public static Outcome refused(PrisecException refusal) {
            return new Outcome(Kind.REFUSED, refusal);
        }
    }

    /**
     * Returns once requests can be sent and their replies received. From then on the transport reconnects by itself.
     *
     * @throws PrisecException with one line that names the cause and the fix
     */
    void connect(TransportListener inbox);

    /** Throws {@link InvalidInputException} if this transport cannot carry a topic that is otherwise valid. */
    default void checkTopic(String topic) {}

    /** The broker's latest refusal of this client, if it still applies. It explains a timeout. Any thread may ask. */
    default @Nullable PrisecException lastRefusal() {
        return null;
    }

    /** Whether a client that only publishes gets hints. */
    default boolean bringsHints() {
        return true;
    }

    /** Whether the application named a session that outlives it, and so expects messages from before it started. */
    default boolean hasPersistentSession() {
        return false;
    }

    /** How long a BATCH and its reply may grow. */
    default int linkFrameBytes() {
        return RequestHeader.MAX_FRAME_BYTES;
    }

    /** How many publications may be unfinished at once while still arriving in order. */
    int sendWindow();

    /** Sends a request, or drops it while disconnected: the client repeats what stays unanswered. */
    void request(byte[] frame);

    /** As {@link #request}, for the LISTEN of {@code filter}. It is sent again after a refusal or a reconnection. */
    void listen(String filter, byte[] frame);

    /**
     * Follows each LISTEN that was allowed. Runs {@code active} once messages flow, which is at once if they already
     * do. A subscription that is still in place must not be made again, or retained messages would repeat.
     */
    void subscribe(String filter, Runnable active);

    /** Ends the subscription to a filter, or what its refused LISTEN left behind. */
    void unsubscribe(String filter);

    /** Follows a {@code subscribe} that failed. A session that outlives the client must keep the filter. */
    default void abandon(String filter) {
        unsubscribe(filter);
    }

    /** Calls {@code done} exactly once, from any thread. */
    void publish(String topic, byte[] envelope, boolean retained, Consumer<Outcome> done);

    void close();
}
