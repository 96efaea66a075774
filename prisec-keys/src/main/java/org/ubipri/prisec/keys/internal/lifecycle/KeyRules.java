package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Key.Cause;
import org.ubipri.prisec.keys.spi.store.Key.State;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.LinkReply.Lease;
import org.ubipri.prisec.spi.protocol.Proof;

/** Who may have a key, for how long, and when it changes. Pure: it reads and writes no store. */
public final class KeyRules {
    private static final long RETIRE_AFTER_MILLIS = 24 * 3_600_000L;

    private KeyRules() {}

    /** For how long a new key stays active if nothing happens to it. */
    static long lifeMillis(Channel channel) {
        return channel.kind() == ChannelKind.COMMANDS ? channel.leaseSeconds() * 1000L : RETIRE_AFTER_MILLIS;
    }

    /** The key as the passing of time leaves it; empty once it is destroyed. */
    static Optional<Key> asOf(Key key, long now) {
        if (now >= key.destroysAt()) {
            return Optional.empty();
        }
        return Optional.of(
                key.isActive() && now >= key.retiresAt() ? key.with(State.RETIRED, key.retiresAt(), key.cause()) : key);
    }

    /** The key once {@code cause} has happened to it. A key never moves back towards active. */
    static Key after(Cause cause, Key key, long now) {
        if (cause.revokes()) {
            return key.state() == State.REVOKED ? key : key.with(State.REVOKED, Math.min(key.retiresAt(), now), cause);
        }
        return switch (cause) {
            case READER_LEFT, READER_JOINED, PROOF_CHANGED, CREDENTIALS_ROTATED ->
                retireAt(Math.max(now, key.createdAt() + key.channel().rekeySeconds() * 1000L), cause, key, now);
            default -> retireAt(now, cause, key, now);
        };
    }

    /** What the saving of its channel means for a key. */
    static Cause afterChannelChange(Key key, Channel channelNow, Optional<DeviceAccess> writer) {
        // Clients go by a key's scope alone, so one that now reaches outside its channel must be revoked.
        if (!channelNow.topic().all().covers(key.scope())
                || writer.filter(device -> device.is(Role.WRITER, channelNow, key.scope()))
                        .isEmpty()) {
            return Cause.WRITER_LEFT;
        }
        if (channelNow.proveWriter() && !key.proof().isProven()) {
            // Nothing can tell the messages under it from a reader's forgeries.
            return Cause.BECAME_PROVEN;
        }
        // Readers treat a key by the kind that it was made for, so under an older one a command could be replayed.
        return channelNow.kind() == ChannelKind.COMMANDS && key.channel().kind() != ChannelKind.COMMANDS
                ? Cause.BECAME_COMMANDS
                : Cause.CHANNEL_CHANGED;
    }

    /** Until when someone may go on using a key on a lease given by now, and so must hear of a change to it. */
    static long leasesEndBy(Key key, long now) {
        long longestLease = key.channel().leaseSeconds();
        if (key.channel().kind() == ChannelKind.COMMANDS) {
            longestLease += key.channel().retentionSeconds();
        }
        return now + longestLease * 1000;
    }

    /** A reader must pass the channel as it is now and as it was when the key was created. */
    static Optional<Reason> refusalToRead(Key key, @Nullable Channel channelNow, DeviceAccess reader) {
        if (key.state() == State.REVOKED || channelNow == null) {
            return Optional.of(Reason.REVOKED);
        }
        boolean allowed =
                reader.is(Role.READER, channelNow, key.scope()) && reader.is(Role.READER, key.channel(), key.scope());
        return allowed ? Optional.empty() : Optional.of(Reason.DENIED);
    }

    /** Whether a key that is no longer active admits the reader by nothing but its id, which may have been another's. */
    static boolean admitsOnlyById(Key key, DeviceAccess reader) {
        Channel channel = key.channel();
        boolean listedById = channel.lists(Role.READER, reader.id()) && !reader.isListedByOwner(Role.READER, channel);
        return !key.isActive() && (listedById || key.isAddressedTo(reader.id()));
    }

    /**
     * Why a reader with the right to read still cannot have this key, which must then make way for one that it can.
     *
     * @param heldInAnotherRun whether the reader was given the key before its present run
     */
    public static Optional<Cause> causeToRekeyFor(
            Key key, Channel channelNow, Readership readership, boolean heldInAnotherRun) {
        if (heldInAnotherRun && key.channel().kind() == ChannelKind.COMMANDS) {
            // Its replay window is gone, so it could be sent the commands that it has obeyed.
            return Optional.of(Cause.READER_RESTARTED);
        }
        // New credentials begin a new readership. So a key with no proof reaches one issue of them, which cannot forge
        // for the next.
        boolean mayLookBack = key.channel().kind() == ChannelKind.STATE
                && channelNow.kind() == ChannelKind.STATE
                && !key.proof().equals(Proof.ONE_READER);
        return mayLookBack || key.id() >= readership.firstKeyId() ? Optional.empty() : Optional.of(Cause.READER_JOINED);
    }

    /** No lease outlasts its key. On a command key no renewal extends one, and readers have a little longer. */
    public static Lease lease(Key key, String device, long now) {
        long millis = key.destroysAt() - now;
        if (key.channel().kind() != ChannelKind.COMMANDS) {
            millis = Math.min(millis, key.channel().leaseSeconds() * 1000L);
        } else if (key.isActive() && key.writer().equals(device)) {
            millis = key.retiresAt() - now;
        }
        return new Lease(!key.isActive(), (int) Math.min(millis / 1000, Integer.MAX_VALUE));
    }

    private static Key retireAt(long at, Cause cause, Key key, long now) {
        if (!key.isActive() || at >= key.retiresAt()) {
            return key;
        }
        return key.with(at <= now ? State.RETIRED : State.ACTIVE, at, cause);
    }
}
