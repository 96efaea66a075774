package org.ubipri.prisec.keys.spi.custody;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.TransactionRunner;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.PendingSeals;
import org.ubipri.prisec.keys.spi.store.Position;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.ReplayRecords.Requester;

/**
 * Keeps a recorded retained message from replacing a newer one, where anyone may hand the gateway an envelope. Give it
 * only envelopes that the service has verified. Thread-safe.
 */
public final class RetainedOrder {
    public enum Verdict {
        PUBLISH,
        REFUSE,
        /** It was the last of its key to come here. Its writer may be asking again, or it may have been replaced. */
        REPEAT,
        /** It may have gone to the broker by another way, so it depends on what the broker now retains. */
        COMPARE
    }

    private final TransactionRunner transactions;

    public RetainedOrder(TransactionRunner transactions) {
        this.transactions = transactions;
    }

    /** Call it before the gateway hands out envelopes that it has sealed, with what the broker retains on their topic. */
    public void handingOut(String topic, List<Position> sealed, Optional<Position> held) {
        transactions.run(tx -> {
            ReplayRecords records = tx.records().replays();
            records.putPendingSeals(topic, pending(tx, topic).plus(sealed, held));
            return true;
        });
    }

    public Verdict check(String topic, Position offered) {
        return transactions.run(tx -> {
            Requester requester = requesterOf(tx, offered).orElse(Requester.MQTT);
            long highest = highest(tx, topic, offered);
            // What an MQTT client seals, its will too, goes to the broker unseen. So it can come here only as a copy.
            if (requester == Requester.MQTT || offered.counter() < highest) {
                return Verdict.REFUSE;
            }
            if (offered.counter() == highest) {
                return Verdict.REPEAT;
            }
            if (requester == Requester.GATEWAY) {
                return pending(tx, topic).seals().contains(offered) ? Verdict.COMPARE : Verdict.REFUSE;
            }
            return highest < 0 ? Verdict.COMPARE : Verdict.PUBLISH;
        });
    }

    /** Whether to publish it, given what the broker retains on the topic, if that is an envelope. */
    public boolean isNewer(String topic, Position offered, Optional<Position> held) {
        return transactions.run(tx -> {
            // Publishing what is there already changes nothing.
            boolean newer = held.equals(Optional.of(offered))
                    || (requesterOf(tx, offered).equals(Optional.of(Requester.GATEWAY))
                            ? pending(tx, topic).base().equals(held)
                            : held.map(other -> follows(tx, offered, other)).orElse(true));
            if (!newer) {
                // So that its next copy is a REPEAT.
                raiseCounter(tx, topic, offered);
            }
            return newer;
        });
    }

    /** Call it once the broker has the message, and before its writer is told so. */
    public void published(String topic, Position taken) {
        transactions.run(tx -> {
            raiseCounter(tx, topic, taken);
            PendingSeals pending = pending(tx, topic);
            if (pending.seals().contains(taken)) {
                tx.records().replays().putPendingSeals(topic, pending.after(taken));
            }
            return true;
        });
    }

    /** For the first message that a CoAP device retains on a topic under its key. */
    private static boolean follows(KeyTransaction tx, Position offered, Position held) {
        if (held.keyId() == offered.keyId()) {
            return held.counter() < offered.counter();
        }
        if (held.keyId() < offered.keyId() || requesterOf(tx, held).isEmpty()) {
            return true;
        }
        // If this message is new after all, its writer seals it again under the newest key.
        tx.key(offered.keyId()).ifPresent(key -> tx.apply(Key.Cause.OVERTAKEN, key));
        return false;
    }

    private static PendingSeals pending(KeyTransaction tx, String topic) {
        return tx.records().replays().pendingSeals(topic).orElse(PendingSeals.NONE);
    }

    private static void raiseCounter(KeyTransaction tx, String topic, Position seen) {
        if (tx.key(seen.keyId()).isPresent() && seen.counter() > highest(tx, topic, seen)) {
            tx.records().replays().putRetainedCounter(seen.keyId(), topic, seen.counter());
        }
    }

    private static long highest(KeyTransaction tx, String topic, Position position) {
        return tx.records().replays().retainedCounter(position.keyId(), topic).orElse(-1L);
    }

    /** Empty if there is no such key. */
    private static Optional<Requester> requesterOf(KeyTransaction tx, Position position) {
        return tx.key(position.keyId()).map(key -> tx.records().replays().requesterOf(key.id()));
    }
}
