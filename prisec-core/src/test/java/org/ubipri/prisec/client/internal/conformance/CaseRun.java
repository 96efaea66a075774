package org.ubipri.prisec.client.internal.conformance;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.client.internal.ClientSession;
import org.ubipri.prisec.client.internal.OutgoingMessage;
import org.ubipri.prisec.client.internal.Subscriber;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.transport.Transport;
import org.ubipri.prisec.spi.transport.TransportListener;

/** Takes the steps of one case, as the broker, the clock and the application of a {@link ClientSession}. */
final class CaseRun implements Transport {
    static final DeviceSecrets SECRETS = DeviceSecrets.read(Fields.parse("""
            {"version": 1, "device": "device", "number": 7, "suite": "AES-256-GCM", "mqttPassword": "unused",
             "upKey": "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f",
             "downKey": "202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f"}"""));

    private final ScriptedGateway gateway = new ScriptedGateway();
    private final Deque<String> outcomes = new ArrayDeque<>();
    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private ClientSession session;
    private long now;
    private boolean persistent;
    private boolean subscribed;
    private boolean losesNext;
    private int unacknowledged;

    static void run(String name, List<Step> steps) {
        CaseRun run = new CaseRun();
        for (Step step : steps) {
            try {
                run.take(step);
                run.settle();
            } catch (AssertionError e) {
                throw new AssertionError(name + ", at " + step.place() + ": " + e.getMessage(), e);
            }
        }
        assertThat(run.outcomes).as("%s: outcomes that are left over", name).isEmpty();
    }

    private void take(Step step) {
        switch (step.text("step")) {
            case "start" -> start(step.flag("persistent"));
            case "answer" -> gateway.add(step);
            case "subscribe" ->
                session.subscriptions.add(new Subscriber(
                        TopicFilter.parse(step.text("filter")), this::onMessage, session.subscriptions::remove));
            case "publish" -> enqueue(step);
            case "message" -> session.reader.add(step.text("topic"), step.bytes("frame"), this::onAcknowledged);
            case "down" -> session.onLinkFrame(step.bytes("frame"));
            case "replay" -> gateway.sentReplies().forEach(session::onLinkFrame);
            case "reconnect" -> session.onReconnect();
            case "lose" -> losesNext = true;
            case "wait" -> waitFor(step.number("seconds"));
            case "sleep" -> now += step.number("seconds");
            case "expect" ->
                assertThat(Objects.requireNonNullElse(outcomes.poll(), "nothing"))
                        .isIn(List.of(step.text("outcome").split(" \\| ")));
            case "mark" -> gateway.mark();
            case "count" ->
                assertThat(gateway.count(step.text("request")))
                        .isBetween(step.number("least"), step.has("most") ? step.number("most") : Long.MAX_VALUE);
            default -> throw new AssertionError("unknown step " + step.text("step"));
        }
    }

    private void start(boolean persistentSession) {
        persistent = persistentSession;
        subscribed = false;
        gateway.expectNewRun();
        ClientOptions options = ClientOptions.defaults()
                .withClock(() -> now * 1000)
                .withTimeout(Duration.ofDays(365))
                .withRejections(this::onRejection);
        session = new ClientSession(SECRETS, options, this, tasks::add, Runnable::run);
    }

    private void enqueue(Step step) {
        MessageType type = MessageType.valueOf(step.text("as").toUpperCase(Locale.ROOT));
        OutgoingMessage message =
                new OutgoingMessage(step.text("topic"), step.text("payload").getBytes(US_ASCII), type);
        message.outcome.whenDone(
                () -> {
                    if (type == MessageType.WILL) {
                        onSealed(message.outcome.get());
                    }
                },
                failure -> outcomes.add("failed " + failure.reason()));
        session.writer.add(message);
    }

    private void waitFor(long seconds) {
        for (long second = 0; second < seconds; second++) {
            now++;
            settle();
        }
    }

    private void settle() {
        session.readClock();
        List<byte[]> due = gateway.takeDueReplies(now);
        do {
            due.forEach(session::onLinkFrame);
            while (!tasks.isEmpty()) {
                tasks.remove().run();
            }
            session.advance();
            due = gateway.takeDueReplies(now);
        } while (!due.isEmpty() || !tasks.isEmpty());
    }

    private void onMessage(Message message) {
        unacknowledged++;
        outcomes.add("delivered " + new String(message.payload(), US_ASCII) + " from " + message.writer()
                + (message.retained() ? " retained" : "")
                + (message.writerProven()
                        ? " proven at " + message.sealedAt().orElseThrow().getEpochSecond()
                        : ""));
    }

    private void onRejection(Rejection rejection) {
        unacknowledged += rejection.isOfSubscription() ? 0 : 1;
        outcomes.add((rejection.isOfSubscription() ? "refused " : "rejected ") + rejection.reason());
    }

    private void onAcknowledged() {
        assertThat(unacknowledged--)
                .as("outcomes that an acknowledgement can be for")
                .isPositive();
    }

    private void onSealed(byte[] frame) {
        outcomes.add("sealed " + HexFormat.of().formatHex(frame));
    }

    @Override
    public boolean hasPersistentSession() {
        return persistent;
    }

    @Override
    public int sendWindow() {
        return 16;
    }

    @Override
    public void request(byte[] frame) {
        gateway.onRequest(frame, now);
    }

    @Override
    public void listen(String filter, byte[] frame) {
        request(frame);
    }

    @Override
    public void subscribe(String filter, Runnable active) {
        if (!subscribed) {
            outcomes.add("subscribed");
        }
        subscribed = true;
        active.run();
    }

    @Override
    public void publish(String topic, byte[] envelope, boolean retained, Consumer<Outcome> done) {
        onSealed(envelope);
        done.accept(losesNext ? Outcome.LOST : Outcome.DELIVERED);
        losesNext = false;
    }

    @Override
    public void connect(TransportListener inbox) {
        throw new AssertionError("a session does not connect");
    }

    @Override
    public void unsubscribe(String filter) {
        throw new AssertionError("no step ends a subscription");
    }

    @Override
    public void close() {
        throw new AssertionError("no step closes a client");
    }
}
