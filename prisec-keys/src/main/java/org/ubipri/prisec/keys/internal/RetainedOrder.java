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
        /** The broker has this very message, so its writer is only asking again. */
        ALREADY_THERE,
        REFUSE,
        /** It depends on what the broker now retains. */
        COMPARE
    }

    private final KeyService service;

    public RetainedOrder(KeyService service) {
        this.service = service;
    }

    public Verdict check(String topic, Position offered) {
        return service.inTurn(turn -> {
            if (turn.key(offered.keyId()).isEmpty()) {
                return Verdict.REFUSE;
            }
            Origin origin = turn.records().replays().originOf(offered.keyId());
            long highest = highest(turn, topic, offered);
            // What an MQTT client seals, its will too, goes to the broker unseen. So it can come here only as a copy.
            if (origin == Origin.MQTT || offered.counter() < highest) {
                return Verdict.REFUSE;
            }
            boolean comesOnlyHere = origin == Origin.LINK && highest >= 0;
            return comesOnlyHere && offered.counter() > highest ? Verdict.PUBLISH : Verdict.COMPARE;
        });
    }

    /** {@code held} is what the broker retains on the topic, if that is an envelope. */
    public Verdict compare(String topic, Position offered, Optional<Position> held) {
        if (held.equals(Optional.of(offered))) {
            return Verdict.ALREADY_THERE;
        }
        return service.inTurn(turn -> {
            if (offered.counter() <= highest(turn, topic, offered)) {
                return Verdict.REFUSE;
            }
            if (held.isEmpty() || held.get().keyId() < offered.keyId()) {
                return Verdict.PUBLISH;
            }
            if (held.get().keyId() == offered.keyId()) {
                return held.get().counter() < offered.counter() ? Verdict.PUBLISH : Verdict.REFUSE;
            }
            if (held.get().keyId() >= turn.records().nextKeyId()) {
                // No key has that id, so no reader could open what is there.
                return Verdict.PUBLISH;
            }
            // Two keys have no common order. If this message is news, its writer seals it again under the newest key.
            turn.key(offered.keyId()).ifPresent(key -> turn.apply(Key.Cause.OVERTAKEN, key));
            return Verdict.REFUSE;
        });
    }

    /** Call it once the broker has the message, and before its writer is told so. */
    public void published(String topic, Position taken) {
        service.inTurn(turn -> {
            if (turn.key(taken.keyId()).isPresent() && taken.counter() > highest(turn, topic, taken)) {
                turn.records().replays().putRetainedCounter(taken.keyId(), topic, taken.counter());
            }
            return true;
        });
    }

    private static long highest(Turn turn, String topic, Position position) {
        return turn.records().replays().retainedCounter(position.keyId(), topic).orElse(-1L);
    }
}
