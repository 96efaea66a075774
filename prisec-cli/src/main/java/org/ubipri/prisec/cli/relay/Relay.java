package org.ubipri.prisec.cli.relay;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.cli.options.Rejections;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.mqtt.spi.client.ClientSetup;
import org.ubipri.prisec.mqtt.spi.client.TransportWatcher;
import org.ubipri.prisec.mqtt.spi.connection.ConnectFailures;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.connection.TakeoverDetector;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.DaemonThreads;

/** One device that opens messages onto a trusted broker, and seals what others publish there. */
final class Relay implements AutoCloseable {
    private static final long POLL_MILLIS = 50;

    private final ClientSetup.Connected sealed;
    private final PlainBroker plain;
    private final Consumer<String> report;
    private final AtomicReference<@Nullable Availability> announced = new AtomicReference<>();
    private final Map<TopicFilter, Subscription> subscriptions = new LinkedHashMap<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final ExecutorService threads = Executors.newFixedThreadPool(2, DaemonThreads.named("prisec-relay"));

    private Relay(ClientSetup.Connected sealed, PlainBroker plain, Consumer<String> report) {
        this.sealed = sealed;
        this.plain = plain;
        this.report = report;
    }

    /**
     * Returns once both brokers and the gateway have answered. {@code report} gets a line for each thing that an
     * operator should know, from any thread, and never a payload.
     */
    static Relay start(RelayPlan plan, Credentials credentials, Consumer<String> report) {
        Endpoint endpoint = negotiate(plan);
        ClientSetup device = plan.device();
        ClientSetup.Connected sealed = device.with(device.client().withRejections(Rejections.reportingTo(report)))
                .connect(credentials);
        Relay relay = new Relay(sealed, new PlainBroker(endpoint, plan.sealed(), plan.availability(), report), report);
        try {
            relay.checkApart(plan, endpoint, credentials.device());
            relay.run(plan, endpoint, credentials.device());
            return relay;
        } catch (RuntimeException e) {
            relay.close();
            throw e;
        }
    }

    /** MQTT 5 if the plain broker has it. */
    private static Endpoint negotiate(RelayPlan plan) {
        try {
            return tryOut(plan, plan.plain());
        } catch (PrisecException e) {
            if (plan.plain().mqtt5() && ConnectFailures.mayBeOfVersion(e)) {
                return tryOut(plan, plan.plain().speaking(false));
            }
            throw e;
        }
    }

    private static Endpoint tryOut(RelayPlan plan, BrokerAddress address) {
        Endpoint endpoint = new Endpoint(
                address,
                plan.plainLogin(),
                plan.device().client().timeout(),
                2 * PlainBroker.MOST_WAITING,
                plan.plainOptions());
        Connection first = Connection.openMain(endpoint, arrival -> {});
        first.close();
        if (!first.keepsRetainFlags()
                && !plan.sealed().each().isEmpty()
                && TakeoverDetector.secondEndsFirst(endpoint)) {
            throw new PrisecException(
                    Reason.TAKEN_OVER,
                    "the broker at " + address + " allows this login one connection, and --seal needs a second to learn"
                            + " which messages are retained; use MQTT 5 with subscription identifiers there");
        }
        return endpoint;
    }

    /** If the gateway's answer shows on the plain broker, that is the sealed one under another name. */
    private void checkApart(RelayPlan plan, Endpoint endpoint, String device) {
        AtomicBoolean same = new AtomicBoolean(
                plan.plain().toString().equalsIgnoreCase(plan.device().address().toString()));
        Connection observer = Connection.openMain(endpoint, arrival -> same.set(true));
        try {
            String replies = plan.device().prefix() + LinkTopics.down(device);
            trySubscribing(observer, replies);
            askTheGateway();
            trySubscribing(observer, replies);
        } finally {
            observer.close();
        }
        if (same.get()) {
            throw new InvalidInputException(
                    "--plain",
                    "it is the broker of --url, where opened messages would be in the clear; name a separate broker");
        }
    }

    private void askTheGateway() {
        try {
            sealed.client().subscribe(LinkTopics.UNUSED, message -> {}).close();
        } catch (PrisecException e) {
            throw new PrisecException(
                    e.reason(), "cannot reach the gateway: " + e.reason().explanation(), e);
        }
    }

    private static void trySubscribing(Connection connection, String filter) {
        try {
            connection.subscribeAndWait(filter);
        } catch (PrisecException e) {
            if (e.reason() != Reason.LOGIN_REFUSED) {
                throw e;
            }
        }
    }

    private void run(RelayPlan plan, Endpoint endpoint, String device) {
        RetainedValues values = new RetainedValues();
        Echoes ownClearings = new Echoes();
        SealedToPlain opener = new SealedToPlain(plan, device, plain, values, ownClearings);
        PlainToSealed sealer = new PlainToSealed(plan, sealed, values, ownClearings, report);
        sealed.transport().watch(new TransportWatcher() {
            @Override
            public void cleared(String topic) {
                opener.clear(topic);
            }

            @Override
            public void reconnected() {
                sealer.restore();
            }

            @Override
            public void willRegistered() {
                announceSealed(sealer);
            }
        });
        Availability availability = plan.availability();
        if (availability != null) {
            announced.set(availability);
            sealed.transport().setWill(availability.will());
        }
        threads.execute(() -> sealer.run(plain, new RetainProbe(endpoint)));
        AtomicBoolean connectedBefore = new AtomicBoolean();
        plain.open(() -> {
            announcePlain();
            if (connectedBefore.getAndSet(true)) {
                threads.execute(opener::restore);
            }
        });
        for (TopicFilter filter : plan.opened().each()) {
            subscriptions.put(filter, sealed.client().subscribe(filter.toString(), opener::open));
        }
    }

    private void announceSealed(PlainToSealed sealer) {
        Availability availability = announced.get();
        if (availability == null) {
            return;
        }
        byte[] online = availability.online();
        if (online == null) {
            sealer.restore(availability.topic());
        } else {
            sealed.client()
                    .publishRetainedAsync(availability.topic(), online)
                    .whenDone(() -> {}, failure -> report.accept("not announced: " + failure.getMessage()));
        }
    }

    private void announcePlain() {
        Availability availability = announced.get();
        if (availability != null && availability.online() != null) {
            plain.announce(availability.topic(), availability.online());
        }
    }

    /**
     * Reports each change between working and waiting, until closed.
     *
     * @throws PrisecException for a refusal that needs an operator
     */
    void follow() throws InterruptedException {
        String reported = "";
        do {
            String state = state();
            if (!state.equals(reported) && !state.isEmpty()) {
                report.accept(state);
            }
            reported = state;
        } while (!closed.await(POLL_MILLIS, MILLISECONDS));
    }

    /** Empty during a refusal, which has had its own line. */
    private String state() {
        boolean refused = false;
        for (Map.Entry<TopicFilter, Subscription> each : subscriptions.entrySet()) {
            refused |= Rejections.isWaiting(each.getValue(), each.getKey().toString());
        }
        if (refused || closed.getCount() == 0) {
            return "";
        }
        if (!sealed.transport().isUp()) {
            return "waiting for the broker at --url";
        }
        return plain.isUp() ? "listening" : "waiting for the broker at --plain";
    }

    /** The sealed side goes first, so that nothing is acknowledged there which the plain broker does not have. */
    @Override
    public void close() {
        closed.countDown();
        Availability availability = announced.getAndSet(null);
        if (availability != null) {
            // A clean disconnection withdraws the will, so its message is published here.
            sealed.client()
                    .publishRetainedAsync(
                            availability.topic(), availability.will().payload());
            if (!availability.isCopied()) {
                plain.announce(availability.topic(), availability.will().payload());
            }
        }
        sealed.client().close();
        plain.close();
        threads.shutdownNow();
    }
}
