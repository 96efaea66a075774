package org.ubipri.prisec.client.internal;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.ProofKeys;

/** What the {@link Oracle} has seen of one key. */
final class KnownKey {
    static final long NEVER = Long.MAX_VALUE;

    final LinkReply.Grant grant;
    final Proof proof;
    final String topic;
    final ChannelShape shape;
    final Oracle.Rule ruleAtCreation;
    final DeviceSecrets writer;
    final long createdAt;
    final Set<DeviceSecrets> readersSinceCreation = new HashSet<>();

    /** What each holder was last given of the proof. */
    final Map<DeviceSecrets, ProofKeys> holders = new HashMap<>();

    final Map<Integer, DeviceSecrets> slotOwners = new HashMap<>();

    long writerLeftAt = NEVER;
    long firstHolderLeftAt = NEVER;

    /** For a plain key, when its channel began to prove writers. */
    long channelProvenAt = NEVER;

    /** By how much delays on the link can have made its messages look older, to the writer and to a reader each. */
    long delayMillis;

    boolean restored;
    boolean forgedUnder;

    KnownKey(LinkReply.Grant grant, String topic, Oracle.Rule rule, DeviceSecrets writer, long createdAt) {
        this.grant = grant;
        this.proof = proofKeysOf(grant).proof();
        this.topic = topic;
        this.shape = ChannelShape.of(topic);
        this.ruleAtCreation = rule;
        this.writer = writer;
        this.createdAt = createdAt;
    }

    static ProofKeys proofKeysOf(LinkReply.Grant grant) {
        return grant.proving() == null ? ProofKeys.PLAIN : grant.proving().keys();
    }

    boolean isPlain() {
        return proof.form() == Proof.Form.PLAIN;
    }

    boolean hasNoProof() {
        return proof.form() == Proof.Form.PROVEN && proof.slots() == 0;
    }

    boolean isHeldBy(String device) {
        return holders.keySet().stream().anyMatch(holder -> holder.device().equals(device));
    }
}
