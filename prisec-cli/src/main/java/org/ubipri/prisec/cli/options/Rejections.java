package org.ubipri.prisec.cli.options;

import java.util.Optional;
import java.util.function.Consumer;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.spi.text.Text;

/** How {@code subscribe} and {@code relay} treat rejected messages and refused subscriptions. */
public final class Rejections {
    private Rejections() {}

    /** A refusal that ends the command gets no line here, since the command's error names it. */
    public static Consumer<Rejection> reportingTo(Consumer<String> lines) {
        return rejection -> {
            if (!rejection.isOfSubscription()) {
                lines.accept("rejected: " + rejection);
            } else if (isTemporary(rejection.reason())) {
                lines.accept("refused: " + rejection);
            }
        };
    }

    /**
     * Whether the subscription is refused for now.
     *
     * @throws PrisecException for a refusal that needs an operator
     */
    public static boolean isWaiting(Subscription subscription, String filter) {
        Optional<Reason> refusal = subscription.refusal();
        if (refusal.isPresent() && !isTemporary(refusal.get())) {
            throw new PrisecException(
                    refusal.get(),
                    "cannot read " + Text.quote(filter) + ": " + refusal.get().explanation());
        }
        return refusal.isPresent();
    }

    /** A device may be given a level at any time. */
    private static boolean isTemporary(Reason refusal) {
        return refusal == Reason.DENIED || refusal == Reason.BUSY;
    }
}
