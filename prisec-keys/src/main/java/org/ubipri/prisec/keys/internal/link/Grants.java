package org.ubipri.prisec.keys.internal.link;

import java.util.List;
import org.ubipri.prisec.keys.internal.lifecycle.KeyIssuer;
import org.ubipri.prisec.keys.internal.lifecycle.KeyRules;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeyRecords;
import org.ubipri.prisec.keys.spi.store.KeySecrets;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.ProofKeys;

/** Builds the answers that carry keys. Only here does an origin or a slot's key leave the service. */
final class Grants {
    private Grants() {}

    static LinkReply toWriter(KeyTransaction tx, KeyIssuer.Issued issued, Abilities abilities) {
        Key key = issued.key();
        KeySecrets secrets = issued.secrets();
        return grant(tx, key, secrets, key.writer(), abilities, ProofKeys.ofWriter(key.proof(), secrets.origin()));
    }

    /** A writer that reads its own key is a reader like any other. */
    static LinkReply toReader(KeyTransaction tx, Key key, LinkState reader, Abilities abilities) {
        KeySecrets secrets = tx.records().secretsOf(key);
        boolean needsSlot = key.proof().slots() > 1 && !(key.proof().isSigned() && abilities.hasSignatures());
        ProofKeys proofKeys = ProofKeys.ofWriter(key.proof(), secrets.origin())
                .forReader(key.id(), key.suite(), needsSlot ? slotOf(tx.records(), key, reader.number()) : 0);
        return grant(tx, key, secrets, reader.device(), abilities, proofKeys);
    }

    /** Two owners of one slot could forge for each other, so it stays with one issue of credentials. 0 is none. */
    private static int slotOf(KeyRecords records, Key key, long deviceNumber) {
        List<Long> owners = records.slotOwners(key.id());
        if (owners.contains(deviceNumber)) {
            return 1 + owners.indexOf(deviceNumber);
        }
        int next = 1 + owners.size();
        if (next >= key.proof().slots() || key.id() <= records.lastRestoredKeyId()) {
            return 0;
        }
        records.addSlotOwner(key.id(), next, deviceNumber);
        return next;
    }

    private static LinkReply grant(
            KeyTransaction tx, Key key, KeySecrets secrets, String device, Abilities abilities, ProofKeys proofKeys) {
        return new LinkReply.Grant(
                KeyRules.lease(key, device, tx.now()),
                key.id(),
                key.suite(),
                key.channel().kind(),
                secrets.key(),
                key.scope().toString(),
                key.writer(),
                abilities.hasProofs() ? new LinkReply.Proving(proofKeys, key.createdAt() / 1000, tx.ageOf(key)) : null);
    }
}
