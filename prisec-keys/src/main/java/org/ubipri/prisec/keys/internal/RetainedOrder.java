package org.ubipri.prisec.keys.internal;

import java.util.Optional;
import org.ubipri.prisec.envelope.internal.Envelope;
import org.ubipri.prisec.keys.internal.ReplayRecords.Origin;

/**
 * Keeps a recorded retained message from replacing a newer one, where anyone may hand the gateway an envelope. Give it
 * only envelopes that the service has vouched for. Thread-safe.
 */
public final class RetainedOrder {
    /** Where an envelope stands among those of its key. */
    public record Position(long keyId, long counter) {
        public static Position of(Envelope envelope) {
            return new Position(envelope.keyId(), envelope.counter());
        }
    }

    public enum Verdict {
        PUBLISH,
        REFUSE,
        /** It was the last of its key to come here. Its writer may be asking again, or it may have been replaced. */
        REPEAT,
        /** It may have gone to the broker by another way, so it depends on what the broker now retains. */
        COMPARE
    }

    private final KeyService service;

    public RetainedOrder(KeyService service) {
        this.service = service;
    }

    /** The gateway knows the order of what it seals itself, across keys too. */
    static void noteSealed(Turn turn, String topic, Position sealed) {
        ReplayRecords records = turn.records().replays();
        if (!isCurrentSeal(records, topic, sealed)) {
            records.putFirstCurrentSeal(topic, sealed);
        }
    }

    public Verdict check(String topic, Position offered) {
        return service.inTurn(turn -> {
            ReplayRecords records = turn.records().replays();
            Origin origin = originOf(turn, offered).orElse(Origin.MQTT);
            long highest = records.retainedCounter(offered.keyId(), topic).orElse(-1L);
            // What an MQTT client seals, its will too, goes to the broker unseen. So it can come here only as a copy.
            if (origin == Origin.MQTT || offered.counter() < highest) {
                return Verdict.REFUSE;
            }
            if (offered.counter() == highest) {
                return Verdict.REPEAT;
            }
            if (origin == Origin.GATEWAY) {
                return isCurrentSeal(records, topic, offered) ? Verdict.COMPARE : Verdict.REFUSE;
            }
            return highest < 0 ? Verdict.COMPARE : Verdict.PUBLISH;
        });
    }

    /** Whether to publish it, given what the broker retains on the topic, if that is an envelope. */
    public boolean isNewer(String topic, Position offered, Optional<Position> held) {
        return service.inTurn(turn -> {
            boolean newer = held.map(other -> isNewer(turn, offered, other)).orElse(true);
            if (!newer) {
                // So that its next copy is a REPEAT.
                raiseCounter(turn, topic, offered);
            }
            return newer;
        });
    }

    /** Call it once the broker has the message, and before its writer is told so. */
    public void published(String topic, Position taken) {
        service.inTurn(turn -> {
            raiseCounter(turn, topic, taken);
            if (originOf(turn, taken).equals(Optional.of(Origin.LINK))) {
                turn.records().replays().putFirstCurrentSeal(topic, null);
            }
            return true;
        });
    }

    private static boolean isNewer(Turn turn, Position offered, Position held) {
        if (held.keyId() == offered.keyId()) {
            // An equal one is there already, and publishing it again changes nothing.
            return held.counter() <= offered.counter();
        }
        Optional<Origin> heldOrigin = originOf(turn, held);
        boolean orderIsKnown = originOf(turn, offered).equals(Optional.of(Origin.GATEWAY))
                && !heldOrigin.equals(Optional.of(Origin.MQTT));
        if (orderIsKnown || heldOrigin.isEmpty() || held.keyId() < offered.keyId()) {
            return true;
        }
        // If this message is news after all, its writer seals it again under the newest key.
        turn.key(offered.keyId()).ifPresent(key -> turn.apply(Key.Cause.OVERTAKEN, key));
        return false;
    }

    private static boolean isCurrentSeal(ReplayRecords records, String topic, Position sealed) {
        return records.firstCurrentSeal(topic)
                .filter(first -> first.keyId() == sealed.keyId() && first.counter() <= sealed.counter())
                .isPresent();
    }

    private static void raiseCounter(Turn turn, String topic, Position seen) {
        ReplayRecords records = turn.records().replays();
        if (turn.key(seen.keyId()).isPresent()
                && seen.counter() > records.retainedCounter(seen.keyId(), topic).orElse(-1L)) {
            records.putRetainedCounter(seen.keyId(), topic, seen.counter());
        }
    }

    /** Empty if there is no such key. */
    private static Optional<Origin> originOf(Turn turn, Position position) {
        return turn.key(position.keyId()).map(key -> turn.records().replays().originOf(key.id()));
    }
}
