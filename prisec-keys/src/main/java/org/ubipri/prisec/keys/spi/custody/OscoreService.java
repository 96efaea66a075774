package org.ubipri.prisec.keys.spi.custody;

import java.util.Optional;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.custody.DelegatedTransaction;
import org.ubipri.prisec.keys.internal.custody.GatewayWriteKeys;
import org.ubipri.prisec.keys.internal.custody.SealingKeys;
import org.ubipri.prisec.keys.internal.lifecycle.TransactionRunner;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.keys.spi.store.SequenceWindow;
import org.ubipri.prisec.spi.protocol.MessageType;

/** The key service's part in OSCORE: contexts, their replay windows, and sealing what arrives. Thread-safe. */
public final class OscoreService {
    public enum Freshness {
        NEWEST,
        /** Not seen before, but a later one has been. */
        OVERTAKEN,
        /** Seen before, or too old to tell. */
        REPLAYED,
        /** Its context has been revoked or replaced. */
        ENDED
    }

    private final TransactionRunner transactions;
    private final GatewayWriteKeys writeKeys;

    public OscoreService(TransactionRunner transactions, GatewayWriteKeys writeKeys) {
        this.transactions = transactions;
        this.writeKeys = writeKeys;
    }

    /** The result may be kept, since a number is never given to another context. {@link #admit} tells if it has ended. */
    public Optional<OscoreRecords.Keyed> find(long number) {
        return transactions.run(tx -> tx.records().oscore().numbered(number));
    }

    /** Uses up the sequence number of an authentic request, and returns once that is on disk. */
    public Freshness admit(OscoreRecords.Context context, long sequence) {
        return transactions.run(tx -> {
            OscoreRecords records = tx.records().oscore();
            Optional<SequenceWindow> used = records.window(context);
            if (used.isEmpty()) {
                return Freshness.ENDED;
            }
            Optional<SequenceWindow> after = used.get().adding(sequence, tx.now());
            after.ifPresent(window -> {
                records.putWindow(context, window);
                tx.notices().seen(context.device());
            });
            return after.map(window -> window.highest() == sequence ? Freshness.NEWEST : Freshness.OVERTAKEN)
                    .orElse(Freshness.REPLAYED);
        });
    }

    /** Returns the envelope, or throws {@link PrisecException} with the refusal. */
    public byte[] seal(OscoreRecords.Context context, String topic, byte[] payload) {
        Outcome<SealingKeys.Prepared> prepared = transactions.run(tx -> Outcome.of(() -> {
            if (tx.records().oscore().window(context).isEmpty()) {
                throw new PrisecException(Reason.DENIED, "the OSCORE context has been revoked");
            }
            SealingKeys sealing = new SealingKeys(
                    DelegatedTransaction.as(context.device(), tx.by("device " + context.device())),
                    writeKeys,
                    "OSCORE");
            sealing.requireStrongEnough(context.suite(), topic);
            return sealing.prepare(topic, payload, MessageType.LIVE);
        }));
        return prepared.get().envelope().get();
    }
}
