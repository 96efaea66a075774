package org.ubipri.prisec.cli.doctor;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.cli.doctor.Finding.Verdict;
import org.ubipri.prisec.mqtt.spi.connection.ConnectFailures;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.spi.text.Text;

/** Runs the checks in order, and leaves out those that an earlier problem would make wrong or harmful. */
public final class Doctor {
    public interface Listener {
        void found(String check, Finding finding);

        /** Comes before the step that it warns of. */
        void notice(String text);
    }

    private final Listener listener;
    private final Object checking = new Object();
    private volatile boolean stopped;
    private BrokerUnderTest target;

    public Doctor(Endpoint endpoint, Listener listener) {
        this.target = new BrokerUnderTest(endpoint, false, null);
        this.listener = listener;
    }

    /**
     * Returns whether every check was reached.
     *
     * @param payloadBytes the site's largest payload, or null if it is not known
     */
    public boolean examine(@Nullable Integer payloadBytes) {
        // After a takeover, each further connection would throw a running gateway out again.
        if (!passes("login", this::logIn) || !passes("client ids", () -> ConnectionChecks.clientIds(target))) {
            return false;
        }
        passes("MQTT 5", this::readTerms);
        // Each later check would fail of it, and seem to have a cause of its own.
        if (target.announced().filter(terms -> terms.maximumQos() < 1).isPresent()) {
            return passes("messages", () -> Finding.problem("it does not allow QoS 1; allow it (Mosquitto: max_qos)"));
        }
        passes("link requests", () -> TopicChecks.requests(target));
        passes("link replies", () -> TopicChecks.replies(target));
        if (!passes("messages", () -> TopicChecks.messages(target))) {
            return false;
        }
        passes("topic names", () -> TopicChecks.dots(target));
        passes("retained values", () -> StorageChecks.retainedValues(target));
        passes("packet size", () -> SizeCheck.run(target, payloadBytes));
        passes("sessions", () -> StorageChecks.sessions(target));
        passes("shared subscriptions", () -> TopicChecks.sharedSubscriptions(target));
        return !stopped;
    }

    /** For another thread. Returns once the check under way has removed what it stored. */
    public void stop() {
        stopped = true;
        synchronized (checking) {
            // Getting the lock is all that is needed.
        }
    }

    private boolean passes(String name, Supplier<Finding> check) {
        synchronized (checking) {
            if (stopped) {
                return false;
            }
            Finding finding;
            try {
                finding = check.get();
            } catch (PrisecException e) {
                finding = Finding.problem(String.valueOf(e.getMessage()));
            }
            listener.found(name, finding);
            return finding.verdict() != Verdict.PROBLEM;
        }
    }

    /** The user's own client id is a running gateway's too, so it is the last resort. */
    private Finding logIn() {
        ConnectOptions options = target.endpoint().options();
        String id = options.clientId();
        listener.notice(
                "If the broker ties client ids to logins, this disconnects a gateway that runs under the same one.");
        try {
            return ConnectionChecks.login(target);
        } catch (PrisecException e) {
            if (id == null || e.reason() == Reason.UNREACHABLE) {
                throw e;
            }
            if (!options.oneConnection()) {
                return Finding.problem(e.getMessage() + ". If it allows only the client id " + Text.quote(id)
                        + ", add --broker-one-connection here and to serve");
            }
            listener.notice("It refused another client id, so this uses " + Text.quote(id)
                    + " itself, which disconnects a gateway that has it.");
            target = new BrokerUnderTest(target.endpoint(), true, null);
            return ConnectionChecks.login(target);
        }
    }

    private Finding readTerms() {
        try (Probe probe = target.connect(true, target.cleanSession())) {
            target = new BrokerUnderTest(target.endpoint(), target.exactId(), probe.terms());
            return Finding.ok(
                    target.endpoint().address().mqtt5()
                            ? "it speaks it"
                            : "it speaks it; with --broker-mqtt-version 5 it can say why it refuses something");
        } catch (PrisecException e) {
            if (target.endpoint().address().mqtt5() || !ConnectFailures.mayBeOfVersion(e)) {
                throw e;
            }
            return Finding.warning("it has none, so a message that its ACL refuses can seem to be sent");
        }
    }
}
