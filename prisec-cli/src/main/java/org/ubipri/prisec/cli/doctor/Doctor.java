package org.ubipri.prisec.cli.doctor;

import java.io.PrintWriter;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.cli.doctor.Finding.Verdict;
import org.ubipri.prisec.mqtt.spi.connection.ConnectFailures;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.spi.text.Text;

/**
 * Runs the checks in order and prints what each finds. It leaves out those that an earlier problem would make wrong or
 * harmful.
 */
final class Doctor {
    private final PrintWriter out;
    private final PrintWriter err;
    private final Set<Verdict> verdicts = EnumSet.noneOf(Verdict.class);
    private final Object checking = new Object();
    private volatile boolean stopped;
    private BrokerUnderTest target;

    Doctor(Endpoint endpoint, PrintWriter out, PrintWriter err) {
        this.target = new BrokerUnderTest(endpoint, false, null);
        this.out = out;
        this.err = err;
    }

    /**
     * Returns whether the broker is fit for PRISEC.
     *
     * @param payloadBytes the site's largest payload, or null if it is not known
     */
    boolean examine(@Nullable Integer payloadBytes) {
        boolean complete = runChecks(payloadBytes);
        out.println();
        if (!complete) {
            out.println("The other checks were left out. Fix the above, and run this again.");
            return false;
        }
        if (verdicts.contains(Verdict.PROBLEM)) {
            out.println("Fix each problem above before PRISEC uses this broker.");
            return false;
        }
        out.println(
                "No problem was found" + (verdicts.contains(Verdict.WARNING) ? ", but see each warning above." : "."));
        return true;
    }

    /** Returns whether every check was reached. */
    private boolean runChecks(@Nullable Integer payloadBytes) {
        // After a takeover, each further connection would throw a running gateway out again.
        if (!passes("login", this::logIn) || !passes("client ids", () -> ConnectionChecks.clientIds(target))) {
            return false;
        }
        passes("MQTT 5", this::readCapabilities);
        // Each later check would fail for this reason, and seem to have a cause of its own.
        if (target.announced()
                .filter(capabilities -> capabilities.maximumQos() < 1)
                .isPresent()) {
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
    void stop() {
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
            verdicts.add(finding.verdict());
            out.printf("%-7s  %-20s  %s%n", finding.verdict().name().toLowerCase(Locale.ROOT), name, finding.text());
            return finding.verdict() != Verdict.PROBLEM;
        }
    }

    /** The user's own client id is a running gateway's too, so it is the last resort. */
    private Finding logIn() {
        ConnectOptions options = target.endpoint().options();
        String id = options.clientId();
        err.println("Note: if the broker allows one connection for each login, this test disconnects a gateway"
                + " that is using this login.");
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
            err.println("It refused another client id, so this uses " + Text.quote(id)
                    + " itself, which disconnects a gateway that has it.");
            target = new BrokerUnderTest(target.endpoint(), true, null);
            return ConnectionChecks.login(target);
        }
    }

    private Finding readCapabilities() {
        try (Probe probe = target.connect(true, target.cleanSession())) {
            target = new BrokerUnderTest(target.endpoint(), target.exactId(), probe.capabilities());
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
