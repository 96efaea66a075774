package org.ubipri.prisec.client.internal;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.keys.WriteKey;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.text.Text;

/** A message from the moment it is published until its outcome is known. */
public final class OutgoingMessage {
    /** Its sealed form. Once these bytes may have left, no others are sent unless the gateway has refused them as unauthorized. */
    record Sealed(WriteKey key, byte[] envelope) {}

    private static final String WHERE_TO_LOOK =
            ". The gateway has the details, at GET /api/v1/devices/{id}/access?topic={topic}";

    final String topic;
    final byte[] payload;
    /** A will is handed back once it is sealed, and not sent. */
    final MessageType type;

    public final Promise<byte[]> outcome = new Promise<>();

    long serial;
    long waitingSince;

    @Nullable
    Sealed sealed;

    boolean keyConfirmed;
    boolean mayHaveArrived;
    boolean unauthorized;
    boolean sealedAgain;

    /** A retained value that the client repeats by itself, which it does only under a proven key. */
    boolean isRepeat;

    Reason reasonIfTimedOut = Reason.UNREACHABLE;

    public OutgoingMessage(String topic, byte[] payload, MessageType type) {
        this.topic = topic;
        this.payload = payload;
        this.type = type;
    }

    static OutgoingMessage repeating(String topic, byte[] payload) {
        OutgoingMessage message = new OutgoingMessage(topic, payload, MessageType.RETAINED);
        message.isRepeat = true;
        return message;
    }

    boolean isRetained() {
        return type != MessageType.LIVE;
    }

    void failAtBroker() {
        outcome.fail(new PrisecException(
                Reason.DENIED,
                "the broker refuses a message on " + Text.quote(topic)
                        + "; check the device's level and the broker's ACL"));
    }

    /** {@code refusal} is what the transport knows of the cause. */
    void timeOut(@Nullable PrisecException refusal) {
        if (refusal == null) {
            fail(mayHaveArrived ? Reason.OUTCOME_UNKNOWN : reasonIfTimedOut);
        } else {
            String sent = mayHaveArrived ? Reason.OUTCOME_UNKNOWN.explanation() + ", and " : "";
            outcome.fail(new PrisecException(
                    mayHaveArrived ? Reason.OUTCOME_UNKNOWN : refusal.reason(),
                    "cannot publish on " + Text.quote(topic) + ": " + sent + refusal.getMessage(),
                    refusal));
        }
    }

    public void fail(Reason reason) {
        String advice = switch (reason) {
            case NO_SUITE -> ", with a payload of " + payload.length + " bytes" + WHERE_TO_LOOK;
            case DENIED -> WHERE_TO_LOOK;
            case MALFORMED -> ". A gateway that is older than this client says so; upgrade the gateway first";
            default -> "";
        };
        outcome.fail(new PrisecException(
                reason, "cannot publish on " + Text.quote(topic) + ": " + reason.explanation() + advice));
    }
}
