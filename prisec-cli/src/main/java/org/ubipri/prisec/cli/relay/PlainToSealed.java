package org.ubipri.prisec.cli.relay;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.cli.relay.PlainMessage.Kind;
import org.ubipri.prisec.cli.relay.RetainedValues.Side;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.mqtt.spi.client.ClientSetup;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.transport.Transport.Outcome;

/**
 * From the plain side to the sealed one, on one thread. A retained value is tried until it arrives. Any other message
 * may be a command, so it leaves soon or not at all.
 */
final class PlainToSealed {
    private static final long RETRY_NANOS = SECONDS.toNanos(2);
    private static final int MOST_ROUNDS_BETWEEN_DENIALS = 32;
    private static final Set<Reason> WORTH_RETRYING =
            EnumSet.of(Reason.UNREACHABLE, Reason.OUTCOME_UNKNOWN, Reason.BUSY, Reason.LOGIN_REFUSED);

    private final RelayPlan plan;
    private final ClientSetup.Connected sealed;
    private final RetainedValues values;
    private final Echoes ownClearings;
    private final Consumer<String> report;

    /** Topics whose last value was taken as retained, so that the next one need not be waited for. */
    private final Set<String> retainable = ConcurrentHashMap.newKeySet();

    /** Topics whose latest value may not have reached the sealed side. */
    private final Set<String> unsent = ConcurrentHashMap.newKeySet();

    /** Topics whose value waits for the relay's level to rise. Each try is a line in the audit trail, so they grow rare. */
    private final Set<String> denied = ConcurrentHashMap.newKeySet();

    private final Set<String> unsentClearings = ConcurrentHashMap.newKeySet();

    private CompletableFuture<Boolean> last = CompletableFuture.completedFuture(true);
    private long retriedAt = System.nanoTime();
    private long roundsWhileDenied;

    PlainToSealed(
            RelayPlan plan,
            ClientSetup.Connected sealed,
            RetainedValues values,
            Echoes ownClearings,
            Consumer<String> report) {
        this.plan = plan;
        this.sealed = sealed;
        this.values = values;
        this.ownClearings = ownClearings;
        this.report = report;
    }

    /** Returns once the thread is interrupted. */
    void run(PlainBroker plain, RetainProbe probe) {
        try {
            while (true) {
                probe.resolve(plain.take()).forEach(this::relay);
                if (System.nanoTime() - retriedAt > RETRY_NANOS) {
                    if (isTimeToAskAgain()) {
                        unsent.addAll(denied);
                    }
                    List.copyOf(unsent).forEach(this::retry);
                    List.copyOf(unsentClearings).forEach(this::retryClearing);
                    retriedAt = System.nanoTime();
                }
            }
        } catch (InterruptedException e) {
            probe.close();
        }
    }

    /** For a sealed broker that may have lost its retained values. Any thread may call it. */
    void restore() {
        values.topics().stream().filter(topic -> !plan.opened().match(topic)).forEach(unsent::add);
    }

    /** For a value that a will may have replaced. Any thread may call it. */
    void restore(String topic) {
        unsent.add(topic);
    }

    private boolean isTimeToAskAgain() {
        roundsWhileDenied = denied.isEmpty() ? 0 : roundsWhileDenied + 1;
        return Long.bitCount(roundsWhileDenied) == 1 || roundsWhileDenied % MOST_ROUNDS_BETWEEN_DENIALS == 0;
    }

    private void relay(PlainMessage message) {
        String topic = message.topic();
        if (!plan.seals(message)) {
            return;
        }
        try {
            TopicFilter.checkTopic(topic);
            if (message.kind() == Kind.PASSING) {
                pass(message);
            } else if (message.payload().length == 0) {
                clearIfRelayed(topic);
            } else {
                retain(message);
            }
        } catch (InvalidInputException | PrisecException e) {
            report.accept("not relayed: " + Text.quote(topic) + ": " + e.getMessage());
        }
    }

    private void pass(PlainMessage message) {
        if (isFresh(message)) {
            track(sealed.client().publishAsync(message.topic(), message.payload()), this::reportFailure);
        } else {
            report.accept("not relayed: a message on " + Text.quote(message.topic()) + " waited longer than --timeout");
        }
    }

    /** Only a state channel retains. On any other, a message that was published just now still goes, once. */
    private void retain(PlainMessage message) {
        String topic = message.topic();
        boolean mayPass = message.kind() == Kind.RETAINED && !retainable.contains(topic) && isFresh(message);
        CompletableFuture<Boolean> unretainable = new CompletableFuture<>();
        unsent.remove(topic);
        sendValue(topic, message.payload(), failure -> {
            if (mayPass && failure.reason() == Reason.NOT_RETAINABLE) {
                unretainable.complete(true);
            } else {
                reportFailure(failure);
            }
        });
        if (mayPass && !last.join() && unretainable.isDone()) {
            pass(message);
        }
    }

    private void sendValue(String topic, byte[] payload, Consumer<PrisecException> failed) {
        Delivery delivery = sealed.client().publishRetainedAsync(topic, payload);
        values.put(topic, Side.PLAIN, payload, null);
        delivery.whenDone(
                () -> {
                    retainable.add(topic);
                    denied.remove(topic);
                },
                failure -> {});
        track(delivery, failure -> {
            if (WORTH_RETRYING.contains(failure.reason())) {
                unsent.add(topic);
            } else if (failure.reason() == Reason.DENIED) {
                denied.add(topic);
            } else {
                denied.remove(topic);
                retainable.remove(topic);
                values.remove(topic, payload);
            }
            failed.accept(failure);
        });
    }

    private void retry(String topic) {
        unsent.remove(topic);
        byte[] payload = values.get(topic, Side.PLAIN);
        if (payload != null) {
            sendValue(topic, payload, failure -> {});
        }
    }

    private void retryClearing(String topic) {
        if (unsentClearings.remove(topic) && !values.has(topic)) {
            clear(topic);
        }
    }

    private void clearIfRelayed(String topic) {
        if (values.remove(topic)) {
            retainable.remove(topic);
            denied.remove(topic);
            clear(topic);
        }
    }

    /** An empty payload needs no key, so it would overtake a value that waits for one. */
    private void clear(String topic) {
        last.join();
        sealed.client().forgetRetained(topic);
        byte[] empty = new byte[0];
        if (plan.opened().match(topic)) {
            ownClearings.expect(topic, empty);
        }
        sealed.transport().publish(topic, empty, true, outcome -> {
            if (outcome != Outcome.DELIVERED) {
                ownClearings.take(topic, empty);
            }
            if (outcome == Outcome.LOST || outcome == Outcome.NOT_SENT) {
                unsentClearings.add(topic);
            }
        });
    }

    private void track(Delivery delivery, Consumer<PrisecException> failed) {
        CompletableFuture<Boolean> delivered = new CompletableFuture<>();
        last = delivered;
        delivery.whenDone(() -> delivered.complete(true), failure -> {
            failed.accept(failure);
            delivered.complete(false);
        });
    }

    private boolean isFresh(PlainMessage message) {
        return System.nanoTime() - message.arrivedAt()
                < plan.device().client().timeout().toNanos();
    }

    private void reportFailure(PrisecException failure) {
        report.accept("not relayed: " + failure.reason() + ": " + failure.getMessage());
    }
}
