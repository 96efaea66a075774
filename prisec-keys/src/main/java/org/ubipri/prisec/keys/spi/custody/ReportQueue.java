package org.ubipri.prisec.keys.spi.custody;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.custody.DelegatedTransaction;
import org.ubipri.prisec.keys.internal.custody.GatewayWriteKeys;
import org.ubipri.prisec.keys.internal.custody.SealingKeys;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.TransactionRunner;
import org.ubipri.prisec.keys.internal.link.AuthenticRequest;
import org.ubipri.prisec.keys.internal.link.CipherPool;
import org.ubipri.prisec.keys.internal.link.CipherPool.MessageKey;
import org.ubipri.prisec.keys.internal.link.FirstUse;
import org.ubipri.prisec.keys.internal.link.LinkAuthenticator;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.ReportRecords;
import org.ubipri.prisec.keys.spi.store.ReportRecords.Stored;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Text;

/**
 * Hands out the stored reports for publishing, each node's in order, and judges each again as it does. A report keeps its
 * envelope while it can, so a reader knows a second attempt for a duplicate. A replica first claims a node; a
 * claim that runs out too soon costs only such duplicates. Thread-safe.
 */
public final class ReportQueue {
    /** The code in the audit trail of a report that was stored and is never published. */
    public static final String DROPPED = "REPORT_DROPPED";

    static final long CLAIM_MILLIS = 10_000;
    static final long PAUSE_MILLIS = 2000;
    private static final long NOBODY = 0;

    public record Publication(RequestHeader report, String topic, byte[] envelope) {}

    /**
     * The reports that are to be published now.
     *
     * @param byNode the reports of each node, of which none may be published before the broker has those before it
     * @param isEmpty whether no report was due, not even one to drop
     */
    public record Batch(List<List<Publication>> byNode, boolean isEmpty) {}

    private final TransactionRunner transactions;
    private final LinkAuthenticator authenticator;
    private final GatewayWriteKeys writeKeys;
    private final CipherPool ciphers;
    private final long self = new SecureRandom().nextLong() | 1;

    public ReportQueue(
            TransactionRunner transactions,
            LinkAuthenticator authenticator,
            GatewayWriteKeys writeKeys,
            CipherPool ciphers) {
        this.transactions = transactions;
        this.authenticator = authenticator;
        this.writeKeys = writeKeys;
        this.ciphers = ciphers;
    }

    /** Whether any report is stored, whoever has claimed it. */
    public boolean hasReports() {
        return transactions.run(
                LockPlan.POLL,
                tx -> !tx.records()
                        .reports()
                        .firstUnpublished(self, Long.MAX_VALUE, 1)
                        .isEmpty());
    }

    /** Claims the nodes of the first reports. Call {@link #finish} before the next call. */
    public Batch next(int most) {
        return transactions.run(LockPlan.POLL, tx -> {
            ReportRecords records = tx.records().reports();
            Map<Long, List<Stored>> byLink = new LinkedHashMap<>();
            for (Stored stored : records.firstUnpublished(self, tx.now(), most)) {
                tx.records().requireSite();
                byLink.computeIfAbsent(stored.report().deviceNumber(), link -> new ArrayList<>())
                        .add(stored);
            }
            List<List<Publication>> byNode = new ArrayList<>();
            byLink.forEach((link, reports) -> {
                List<Publication> ready =
                        prepare(tx.by("device " + reports.get(0).device()), reports);
                if (!ready.isEmpty()) {
                    records.claim(link, self, tx.now() + CLAIM_MILLIS);
                    byNode.add(ready);
                }
            });
            return new Batch(byNode, byLink.isEmpty());
        });
    }

    /** Removes what the broker has confirmed. A node with anything else pauses, so that it holds up no other. */
    public void finish(Batch batch, Set<RequestHeader> confirmed) {
        transactions.run(tx -> {
            ReportRecords records = tx.records().reports();
            confirmed.forEach(records::remove);
            for (List<Publication> node : batch.byNode()) {
                RequestHeader last = node.get(node.size() - 1).report();
                if (confirmed.contains(last)) {
                    records.release(last.deviceNumber(), self);
                    FirstUse.dropIfDrained(tx.records(), last.deviceNumber());
                } else {
                    pause(tx, last);
                }
            }
            return true;
        });
    }

    /** The reports are of one link. */
    private List<Publication> prepare(KeyTransaction tx, List<Stored> reports) {
        ReportRecords records = tx.records().reports();
        List<Publication> ready = new ArrayList<>();
        Map<String, List<Stored>> droppedFor = new LinkedHashMap<>();
        for (Stored listed : reports) {
            // An earlier one may have had it unsealed.
            Stored stored = records.unpublished(listed.report()).orElseThrow();
            try {
                ready.add(new Publication(stored.report(), stored.topic(), envelopeOf(tx, stored)));
            } catch (PrisecException refusal) {
                if (refusal.reason() == Reason.BUSY || refusal.reason() == Reason.NO_SUITE) {
                    pause(tx, stored.report());
                    break;
                }
                droppedFor
                        .computeIfAbsent(refusal.reason() + ", " + refusal.getMessage(), why -> new ArrayList<>())
                        .add(stored);
            }
        }
        droppedFor.forEach((why, alike) -> drop(tx, alike, why));
        return ready;
    }

    private byte[] envelopeOf(KeyTransaction tx, Stored stored) {
        Optional<Channel> commands =
                tx.site().channelOf(stored.topic()).filter(channel -> channel.kind() == ChannelKind.COMMANDS);
        if (commands.isPresent()
                && tx.now() - stored.storedAt() > commands.get().leaseSeconds() * 1000L) {
            throw new PrisecException(Reason.TOO_OLD, "it is a command, and older than its channel's lease");
        }
        byte[] envelope = stored.envelope();
        if (envelope != null) {
            Key key = keyOf(tx, envelope, stored.topic());
            boolean canBeSealedAgain = stored.frame() != null && commands.isEmpty();
            if (key != null && !(canBeSealedAgain && isNearItsEnd(key, tx.now()))) {
                return envelope;
            }
            if (!canBeSealedAgain) {
                throw new PrisecException(Reason.UNKNOWN_KEY, "its key has been destroyed");
            }
            // The later ones too, or their counters would fall behind this one's and out of the readers' windows.
            tx.records().reports().unsealFrom(stored.report());
        }
        return sealAgain(tx, stored);
    }

    /** Null once it is destroyed, or revoked only for being plain. */
    private @Nullable Key keyOf(KeyTransaction tx, byte[] sealed, String topic) {
        try {
            Envelope envelope = Envelope.parse(sealed);
            Key key = tx.key(envelope.keyId()).orElse(null);
            if (key == null || key.cause() == Key.Cause.BECAME_PROVEN) {
                return null;
            }
            if (key.state() == Key.State.REVOKED) {
                throw new PrisecException(Reason.REVOKED, "its key " + key.id() + " has been revoked");
            }
            ciphers.open(MessageKey.of(key, tx.records()), envelope, topic);
            return key;
        } catch (BadFrameException e) {
            throw new PrisecException(e.reason(), "it was sealed for another topic");
        }
    }

    /** Readers need time to fetch it. */
    private static boolean isNearItsEnd(Key key, long now) {
        return key.destroysAt() - now < now - key.retiresAt();
    }

    private byte[] sealAgain(KeyTransaction tx, Stored stored) {
        AuthenticRequest report = Optional.ofNullable(stored.frame())
                .flatMap(frame -> authenticator.reopen(tx, stored.report(), frame))
                .orElseThrow(() -> new PrisecException(Reason.REVOKED, "its credentials have been revoked"));
        byte[] envelope = new SealingKeys(DelegatedTransaction.as(stored.device(), tx), writeKeys, "REPORT")
                .prepare(stored.topic(), report.reading(), MessageType.LIVE)
                .envelope()
                .get();
        tx.records().reports().setEnvelope(stored.report(), envelope);
        return envelope;
    }

    private static void pause(KeyTransaction tx, RequestHeader report) {
        tx.records().reports().claim(report.deviceNumber(), NOBODY, tx.now() + PAUSE_MILLIS);
    }

    /** One line of the audit trail stands for them all. */
    private static void drop(KeyTransaction tx, List<Stored> reports, String why) {
        reports.forEach(stored -> tx.records().reports().remove(stored.report()));
        Stored last = reports.get(reports.size() - 1);
        FirstUse.dropIfDrained(tx.records(), last.report().deviceNumber());
        String what = reports.size() == 1 ? "the stored report of " : reports.size() + " stored reports up to ";
        String detail = what + ReportIntake.describe(last.report()) + ", for " + Text.quote(last.topic()) + ": " + why;
        String channel = tx.site().channelOf(last.topic()).map(Channel::id).orElse(null);
        tx.record(new Event(Event.Type.REFUSAL, DROPPED, tx.actor(), last.device(), channel, null, null, detail));
    }
}
