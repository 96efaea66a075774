package org.ubipri.prisec.client.spi;

import java.util.Optional;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.client.internal.OpenedMessage;
import org.ubipri.prisec.client.internal.RejectionEvent;
import org.ubipri.prisec.client.internal.ValidityCheck;

/** Lets a handler that passes a message on later ask whether it may still be acted on. It holds no payload. Thread-safe. */
public final class MessageValidity {
    private final ValidityCheck check;

    private MessageValidity(ValidityCheck check) {
        this.check = check;
    }

    /** Takes a message that a subscription's handler was given. */
    public static MessageValidity of(Message message) {
        return new MessageValidity(OpenedMessage.validityOf(message));
    }

    /** The {@link #refusal} of such a message, as the client itself would report it. */
    public static Optional<Rejection> rejectionOf(Message message) {
        return of(message).refusal().map(reason -> RejectionEvent.message(message.topic(), reason));
    }

    /** A handler that throws the result leaves its message unacknowledged, so a persistent session gets it again. */
    public static PrisecException unacknowledged(PrisecException cause) {
        return new ValidityCheck.Undecided(cause);
    }

    /**
     * Why the message must be dropped. If its key is in doubt, this waits for the key service.
     *
     * @throws PrisecException if the client closes meanwhile. A handler that lets it pass leaves its message
     *     unacknowledged
     */
    public Optional<Reason> refusal() {
        return check.refusal();
    }
}
