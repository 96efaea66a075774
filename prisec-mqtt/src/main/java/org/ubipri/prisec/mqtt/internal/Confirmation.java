package org.ubipri.prisec.mqtt.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.internal.Text;
import org.ubipri.prisec.mqtt.internal.Connection.Interest;

/** Waits for a broker to agree, and says what to mend if it does not. */
final class Confirmation {
    private Confirmation() {}

    static void ofSubscription(Connection connection, Endpoint endpoint, String filter, Interest interest) {
        BlockingQueue<Boolean> answer = new ArrayBlockingQueue<>(1);
        connection.subscribe(filter, interest, answer::add);
        Boolean agreed = null;
        try {
            agreed = answer.poll(endpoint.timeoutMillis(), MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        String subject = "the broker at " + endpoint.address();
        if (agreed == null || !connection.isOpen()) {
            throw new PrisecException(
                    Reason.UNREACHABLE, subject + " did not confirm " + Text.quote(filter) + "; see its log");
        }
        if (!agreed) {
            throw new PrisecException(
                    Reason.LOGIN_REFUSED,
                    subject + " does not let this login read " + Text.quote(filter) + "; allow it in the broker's ACL");
        }
    }
}
