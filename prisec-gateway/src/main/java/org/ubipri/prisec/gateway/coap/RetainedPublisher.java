package org.ubipri.prisec.gateway.coap;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters.Traffic;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.custody.RetainedOrder;
import org.ubipri.prisec.keys.spi.custody.RetainedOrder.Verdict;
import org.ubipri.prisec.keys.spi.store.Position;
import org.ubipri.prisec.spi.protocol.Envelope;

/** Publishes the retained messages that arrive over CoAP, unless one is older than its topic's value. */
public final class RetainedPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(RetainedPublisher.class);

    /** Sealing must go on while the broker is slow. */
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** The REST server starts beside the transports, and asks for it later. */
    public interface Source {
        RetainedPublisher get();
    }

    /** A topic's messages go one at a time, so that a copy cannot pass the check and then land after a newer one. */
    private final Object[] locks = Stream.generate(Object::new).limit(256).toArray();

    /** Anyone can send repeats, and each costs a question to the broker. */
    private final Semaphore repeats = new Semaphore(4);

    private final KeyService service;
    private final RetainedOrder order;
    private final Broker broker;

    public RetainedPublisher(KeyService service, Broker broker) {
        this.service = service;
        this.order = service.retainedOrder();
        this.broker = broker;
    }

    static boolean takes(byte[] frame) {
        return Envelope.tryParse(frame).filter(Envelope::retained).isPresent();
    }

    /** Blocks, and throws if the store or the broker fails. */
    Traffic publish(String topic, byte[] frame) {
        if (!service.verifies(topic, frame)) {
            return Traffic.UNAUTHORIZED;
        }
        Position offered = Position.of(Envelope.tryParse(frame).orElseThrow());
        Verdict verdict;
        synchronized (lockOf(topic)) {
            verdict = order.check(topic, offered);
            Optional<Position> held;
            try {
                held = verdict == Verdict.COMPARE ? held(topic) : Optional.empty();
            } catch (PrisecException e) {
                return Publishing.refusalIn(e);
            }
            if (verdict == Verdict.PUBLISH || (verdict == Verdict.COMPARE && order.isNewer(topic, offered, held))) {
                Traffic outcome = Publishing.publish(broker, topic, frame, true).join();
                if (outcome == Traffic.PUBLISHED) {
                    order.published(topic, offered);
                }
                return outcome;
            }
        }
        return verdict == Verdict.REPEAT ? answerRepeat(topic, offered) : Traffic.UNAUTHORIZED;
    }

    /**
     * Blocks. Call it before handing out retained envelopes that the gateway has sealed, by topic and oldest first. Only
     * those can be posted later, and none for which the broker could not be asked in time.
     */
    public void expect(Map<String, List<byte[]>> envelopes) {
        long start = System.nanoTime();
        envelopes.forEach((topic, frames) -> {
            if (broker.isUp() && !CoapLimits.hasPassed(TIMEOUT, start)) {
                expect(topic, frames);
            }
        });
    }

    private void expect(String topic, List<byte[]> frames) {
        List<Position> sealed = frames.stream()
                .map(frame -> Position.of(Envelope.tryParse(frame).orElseThrow()))
                .toList();
        synchronized (lockOf(topic)) {
            try {
                order.handingOut(topic, sealed, held(topic));
            } catch (PrisecException | InvalidInputException e) {
                LOG.debug("The broker did not say what it retains: {}", e.getMessage());
            }
        }
    }

    private Object lockOf(String topic) {
        return locks[Math.floorMod(topic.hashCode(), locks.length)];
    }

    /** It is never published again. Its writer is told of success as long as it is still the topic's value. */
    private Traffic answerRepeat(String topic, Position offered) {
        if (!repeats.tryAcquire()) {
            return Traffic.FAILED;
        }
        try {
            return held(topic).equals(Optional.of(offered)) ? Traffic.PUBLISHED : Traffic.UNAUTHORIZED;
        } finally {
            repeats.release();
        }
    }

    private Optional<Position> held(String topic) {
        return Envelope.tryParse(broker.retainedHead(topic)).map(Position::of);
    }
}
