package org.ubipri.prisec.keys.spi.custody;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.custody.DelegatedTransaction;
import org.ubipri.prisec.keys.internal.custody.SealingKeys;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.keys.spi.store.SequenceWindow;
import org.ubipri.prisec.spi.util.LruMap;

/** The key service's part in OSCORE: contexts, their replay windows, and sealing what arrives. Thread-safe. */
public final class OscoreService {
    public enum Freshness {
        NEWEST,
        /** Not seen before, but a later one has been. */
        OVERTAKEN,
        /** Or too old to tell. */
        REPLAYED,
        /** Its context is no more. */
        ENDED
    }

    private static final int CONTEXTS_REMEMBERED = 4096;

    private final KeyService service;
    private final Map<Long, OscoreRecords.Keyed> contexts =
            Collections.synchronizedMap(new LruMap<>(CONTEXTS_REMEMBERED));

    public OscoreService(KeyService service) {
        this.service = service;
    }

    /**
     * From memory if it can, so that a forgery in a device's name costs the store nothing. A number is never given to
     * another context, but this one may have ended, which {@link #admit} finds out.
     */
    public Optional<OscoreRecords.Keyed> find(long number) {
        OscoreRecords.Keyed known = contexts.get(number);
        if (known != null) {
            return Optional.of(known);
        }
        Optional<OscoreRecords.Keyed> stored =
                service.inTurn(turn -> turn.records().oscore().numbered(number));
        stored.ifPresent(keyed -> contexts.put(number, keyed));
        return stored;
    }

    /** Uses up the sequence number of an authentic request, and returns once that is on disk. */
    public Freshness admit(OscoreRecords.Context context, long sequence) {
        return service.inTurn(turn -> {
            OscoreRecords records = turn.records().oscore();
            Optional<SequenceWindow> used = records.window(context);
            if (used.isEmpty()) {
                contexts.remove(context.number());
                return Freshness.ENDED;
            }
            Optional<SequenceWindow> after = used.get().adding(sequence, turn.now());
            after.ifPresent(window -> records.putWindow(context, window));
            return after.map(window -> window.highest() == sequence ? Freshness.NEWEST : Freshness.OVERTAKEN)
                    .orElse(Freshness.REPLAYED);
        });
    }

    /** Returns the envelope, or throws {@link PrisecException} with the refusal. */
    public byte[] seal(OscoreRecords.Context context, String topic, byte[] payload) {
        Outcome<Supplier<DelegatedSealing.Sealed>> prepared = service.inTurn(turn -> Outcome.of(() -> {
            if (turn.records().oscore().window(context).isEmpty()) {
                throw new PrisecException(Reason.DENIED, "the OSCORE context has been revoked");
            }
            SealingKeys sealing = service.sealing(
                    DelegatedTransaction.as(context.device(), turn.by("device " + context.device())), "OSCORE");
            sealing.requireStrongEnough(context.suite(), topic);
            return sealing.prepare(new DelegatedSealing.Clear(topic, payload, false));
        }));
        return prepared.get().get().envelope();
    }
}
