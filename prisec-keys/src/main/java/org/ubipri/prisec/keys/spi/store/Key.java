package org.ubipri.prisec.keys.spi.store;

import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/**
 * All that is known of a message key, its bytes aside. Ids rise in the order of creation. Times are milliseconds on the
 * key service's clock.
 *
 * @param channel as it was when the key was created
 * @param usualBytes the payload size that the writer named, and that the suite was chosen for
 * @param ageStart its creation on the clock that ages are counted by
 * @param retiresAt when writers are to stop using it, or stopped
 * @param cause why it will be retired then, or why it was retired or revoked
 */
public record Key(
        long id,
        Channel channel,
        String writer,
        TopicFilter scope,
        Suite suite,
        int usualBytes,
        Proof proof,
        SealedBy sealedBy,
        long createdAt,
        long ageStart,
        State state,
        long retiresAt,
        Cause cause) {
    public enum State {
        /** Its writer seals with it. */
        ACTIVE,
        /** Its writer has moved on; readers can still get it. */
        RETIRED,
        /** Nobody gets it, and readers that have it refuse its messages. */
        REVOKED
    }

    public enum Cause {
        AGE,
        READER_LEFT,
        READER_JOINED,
        READER_RESTARTED,
        SELECTION_CHANGED,
        PROOF_CHANGED,
        CHANNEL_CHANGED,
        TOO_MANY_KEYS,
        BY_HAND,
        WRITER_LEFT,
        CHANNEL_DELETED,
        BECAME_COMMANDS,
        BECAME_PROVEN,
        READER_DELETED,
        OVERTAKEN,
        CREDENTIALS_ROTATED,
        RESTORED;

        /** The others only retire a key. */
        public boolean revokes() {
            return this == WRITER_LEFT
                    || this == CHANNEL_DELETED
                    || this == BECAME_COMMANDS
                    || this == BECAME_PROVEN
                    || this == READER_DELETED;
        }
    }

    public boolean isActive() {
        return state == State.ACTIVE;
    }

    public boolean isAddressedTo(String device) {
        return channel.topic().addressee(scope).filter(device::equals).isPresent();
    }

    public long destroysAt() {
        return retiresAt + channel.retentionSeconds() * 1000L;
    }

    /** When the passing of time next changes it. */
    public long dueAt() {
        return isActive() ? retiresAt : destroysAt();
    }

    public Key with(State newState, long newRetiresAt, Cause newCause) {
        return new Key(
                id,
                channel,
                writer,
                scope,
                suite,
                usualBytes,
                proof,
                sealedBy,
                createdAt,
                ageStart,
                newState,
                newRetiresAt,
                newCause);
    }
}
