package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Interest;
import org.ubipri.prisec.spi.text.Text;

/** Waits for a broker to agree, and says what to mend if it does not. */
public final class Confirmation {
    private Confirmation() {}

    /**
     * Makes a connection that is of no use without one subscription. Some brokers refuse that by hanging up, which takes
     * a few connections to tell from bad luck.
     */
    public static Connection dialSubscribed(Supplier<Connection> dial, String filter) {
        for (int tries = 1; ; tries++) {
            Connection connection = dial.get();
            try {
                connection.subscribeAndWait(filter);
                return connection;
            } catch (PrisecException e) {
                connection.close();
                if (tries == Suspects.HANG_UPS || e.reason() != Reason.UNREACHABLE || !connection.wasThrownOut()) {
                    throw e;
                }
            }
        }
    }

    static void ofSubscription(Connection connection, Endpoint endpoint, String filter, Interest interest) {
        BlockingQueue<Optional<PrisecException>> answer = new ArrayBlockingQueue<>(1);
        connection.subscribe(filter, interest, new Connection.Completion() {
            @Override
            public void completed(boolean agreed) {
                answer.add(agreed ? Optional.empty() : Optional.of(unconfirmed(connection, endpoint, filter)));
            }

            @Override
            public void refused(PrisecException failure) {
                answer.add(Optional.of(failure));
            }
        });
        Optional<PrisecException> failure = null;
        try {
            failure = answer.poll(endpoint.timeoutMillis(), MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (failure == null) {
            throw unconfirmed(connection, endpoint, filter);
        }
        if (failure.isPresent() && failure.get().reason() == Reason.DENIED) {
            throw new PrisecException(
                    Reason.LOGIN_REFUSED,
                    "the broker at " + endpoint.address() + " does not let this login read " + Text.quote(filter)
                            + "; allow it in the broker's ACL",
                    failure.get());
        }
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    private static PrisecException unconfirmed(Connection connection, Endpoint endpoint, String filter) {
        PrisecException said = connection.disconnectReason();
        return said != null
                ? said
                : new PrisecException(
                        Reason.UNREACHABLE,
                        "the broker at " + endpoint.address() + " did not confirm " + Text.quote(filter)
                                + "; see its log");
    }
}
