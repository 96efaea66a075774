package org.ubipri.prisec.keys.internal.access;

import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.ProofPlan;
import org.ubipri.prisec.keys.spi.site.ProofPlan.Basis;
import org.ubipri.prisec.keys.spi.store.ListenerType;
import org.ubipri.prisec.keys.spi.store.SealedBy;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.spi.ProofBudget;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/**
 * Chooses a key's proof by cost. A CHECK costs a round trip for each message, so the proof that spares the most listeners
 * one comes first. Among equals tags win, since a signature takes a hundred times as long, unless the writer's radio
 * makes bytes dearer than time.
 */
public final class ProofChoice {
    /** Payloads vary, so tags that are not essential leave room for one that is somewhat longer than the first. */
    private static final int LEAST_PAYLOAD_BYTES = 16;

    private final Channel channel;
    private final Suite suite;
    private final int tagBytes;
    private final boolean canSign;
    private final boolean bytesAreDear;
    private final boolean writerHasRoom;
    private final int listeners;
    private final int withoutSignatures;
    private final int room;

    public ProofChoice(
            SiteView site,
            Channel channel,
            DeviceAccess writer,
            TopicFilter scope,
            Suite suite,
            int usualBytes,
            SealedBy sealedBy) {
        DeviceProfile profile = writer.device().profile();
        this.channel = channel;
        this.suite = suite;
        this.tagBytes = suite.tagBits() / 8;
        this.canSign = sealedBy != SealedBy.DEVICE;
        this.bytesAreDear = sealedBy != SealedBy.GATEWAY && ProofBudget.hasSlowRadio(profile);
        int frameBytes = sealedBy == SealedBy.GATEWAY ? ProofBudget.UNLIMITED : ProofBudget.frameBytes(profile, suite);
        int least = leastFrameBytes(channel, suite, usualBytes);
        this.writerHasRoom = frameBytes >= least;
        int all = 0;
        int tagsOnly = 0;
        for (Map.Entry<ListenerType, Integer> group :
                listenersOf(site, channel, scope).entrySet()) {
            all += group.getValue();
            tagsOnly += group.getKey().verifiesSignatures() ? 0 : group.getValue();
            // A shorter proof is no help to a listener that cannot take the shortest.
            if (group.getKey().frameBytes() >= least) {
                frameBytes = Math.min(frameBytes, group.getKey().frameBytes());
            }
        }
        // A writer often starts before its reader, and should not have to change keys for the first.
        this.listeners = Math.max(1, all);
        this.withoutSignatures = all == 0 ? 1 : tagsOnly;
        int payload = Math.max(LEAST_PAYLOAD_BYTES, usualBytes + usualBytes / 4);
        this.room = frameBytes - ProofBudget.HEADER_BYTES - payload - tagBytes;
    }

    /** An envelope with the shortest proof that the channel can have. */
    public static int leastFrameBytes(Channel channel, Suite suite, int payloadBytes) {
        int tags = channel.topic().isAddressed() ? 1 : 2;
        return ProofBudget.HEADER_BYTES + payloadBytes + tags * suite.tagBits() / 8;
    }

    /** Whether one more listener of this type leaves every choice on a channel as it was. */
    public static boolean isSaturated(Map<ListenerType, Integer> listeners, ListenerType newcomer) {
        return listeners.getOrDefault(newcomer, 0) >= Proof.MAX_SLOTS;
    }

    /** Empty if the writer has no room for the shortest proof. */
    public Optional<ProofPlan> best() {
        if (!channel.proveWriter()) {
            return Optional.of(plan(Proof.PLAIN, Basis.NOT_WANTED));
        }
        if (!writerHasRoom) {
            return Optional.empty();
        }
        // With tags, a retained value stays readable when its reader gets new credentials or comes back.
        if (channel.topic().isAddressed() && (channel.kind() != ChannelKind.STATE || room < 2 * tagBytes)) {
            return Optional.of(plan(Proof.ONE_READER, Basis.ONE_READER));
        }
        return Optional.of(tagsOrSignature());
    }

    private ProofPlan tagsOrSignature() {
        Proof tags = new Proof(Proof.Form.PROVEN, Math.max(1, slotsFor(listeners, room)));
        if (canSign && room >= Proof.SIGNATURE_BYTES) {
            int slots = slotsFor(withoutSignatures, room - Proof.SIGNATURE_BYTES);
            Proof signed = new Proof(Proof.Form.SIGNED, slots > 1 ? slots : 0);
            if (checking(signed) < checking(tags)) {
                return plan(signed, Basis.SIGNATURE_SERVES_MORE);
            }
            if (bytesAreDear && checking(signed) == checking(tags) && signed.bytes(suite) < tags.bytes(suite)) {
                return plan(signed, Basis.SIGNATURE_IS_SHORTER);
            }
        }
        Basis limit = tags.slots() == Proof.MAX_SLOTS ? Basis.NO_MORE_SLOTS : Basis.NO_MORE_ROOM;
        return plan(tags, checking(tags) == 0 ? Basis.TAGS_ARE_QUICKEST : limit);
    }

    /** Whether a key with this proof should make way. One that merely has a slot too many stays. */
    public boolean outdates(Proof current) {
        return best().map(best -> best.checking() < checking(current) || isTooLong(current))
                .orElse(true);
    }

    /** Whether this proof does not fit somebody's frames, and a shorter one is to be had. */
    public boolean isTooLong(Proof current) {
        int bytes = current.bytes(suite);
        return bytes > room && best().filter(best -> best.bytes() < bytes).isPresent();
    }

    private int slotsFor(int readers, int bytes) {
        return Math.min(Math.min(1 + readers, Proof.MAX_SLOTS), bytes / tagBytes);
    }

    private int checking(Proof proof) {
        int needSlots = proof.isSigned() ? withoutSignatures : listeners;
        return proof.isEmpty() ? 0 : Math.max(0, needSlots - Math.max(0, proof.slots() - 1));
    }

    private ProofPlan plan(Proof proof, Basis basis) {
        return new ProofPlan(proof, proof.bytes(suite), checking(proof), basis);
    }

    private static Map<ListenerType, Integer> listenersOf(SiteView site, Channel channel, TopicFilter scope) {
        if (!channel.proveWriter()) {
            return Map.of();
        }
        return channel.topic()
                .addressee(scope)
                .map(id -> site.accessOf(id)
                        .map(reader -> Map.of(ListenerType.of(reader, false), 1))
                        .orElse(Map.of()))
                .orElseGet(() -> site.records().listenerTypes(channel.id()));
    }
}
