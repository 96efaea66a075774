package org.ubipri.prisec.cli.doctor;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.AwaitedCompletion;
import org.ubipri.prisec.mqtt.spi.connection.Completion;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerCapabilities;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;

/** One connection, whose calls wait for the broker and throw {@link PrisecException} if it does not agree. */
final class Probe implements AutoCloseable {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int POLL_MILLIS = 50;

    private final Endpoint endpoint;
    private final Connection connection;
    private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();

    Probe(Endpoint endpoint, BrokerSession session) {
        this.endpoint = endpoint;
        this.connection = Connection.openSession(endpoint, session, null, arrival -> {
            arrival.acknowledge().run();
            arrivals.add(arrival);
        });
    }

    /** A name that nobody else has. */
    static String randomName() {
        return "doctor-" + HexFormat.of().formatHex(payload(6));
    }

    /** Random, so that it is known wherever it arrives. */
    static byte[] payload(int bytes) {
        byte[] payload = new byte[bytes];
        RANDOM.nextBytes(payload);
        return payload;
    }

    BrokerCapabilities capabilities() {
        return connection.capabilities();
    }

    /** False only once the connection is known to have ended. */
    boolean isStillOpen() {
        return !connection.endsWithin(endpoint.timeout());
    }

    void subscribe(String filter) {
        ask(done -> connection.subscribe(filter, done));
    }

    void publish(String topic, byte[] payload, boolean retained) {
        ask(done -> connection.publish(topic, payload, retained, done));
    }

    /** Publishes a small message, and gives it as it comes back. */
    Optional<Arrival> echo(String topic) {
        byte[] payload = payload(16);
        publish(topic, payload, false);
        return await(payload);
    }

    /** The first message with one of these payloads. Empty if none comes in time; throws if the connection ends. */
    Optional<Arrival> await(byte[]... payloads) {
        return await(arrival -> List.of(payloads).stream().anyMatch(each -> Arrays.equals(each, arrival.payload())));
    }

    Optional<Arrival> await(Predicate<Arrival> wanted) {
        long deadline = System.nanoTime() + endpoint.timeout().toNanos();
        try {
            while (System.nanoTime() - deadline < 0) {
                Arrival arrival = arrivals.poll(POLL_MILLIS, MILLISECONDS);
                if (arrival != null && wanted.test(arrival)) {
                    return Optional.of(arrival);
                }
                if (arrival == null && !connection.isOpen()) {
                    throw unanswered();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        connection.close();
    }

    private void ask(Consumer<Completion> request) {
        AwaitedCompletion answer = new AwaitedCompletion();
        request.accept(answer);
        if (!answer.await(endpoint.timeout().toMillis())) {
            PrisecException refusal = answer.refusal();
            throw refusal != null ? refusal : unanswered();
        }
    }

    private PrisecException unanswered() {
        if (connection.isOpen()) {
            return new PrisecException(Reason.OUTCOME_UNKNOWN, "the broker gave no answer in time");
        }
        PrisecException said = connection.disconnectReason();
        return said != null ? said : new PrisecException(Reason.UNREACHABLE, "the broker hung up");
    }
}
