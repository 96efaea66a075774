package org.ubipri.prisec.gateway.coap;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.coap.BridgeMeters.Traffic;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Writes what a tap brings into a queue, on the tap's thread. The broker keeps each message until that is done. */
final class QueueFiller implements Broker.Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(QueueFiller.class);
    private static final Duration RETRY = Duration.ofMillis(200);

    private final BridgeContext bridge;
    private final ObserverQueue backlog;
    private final Runnable changed;
    private final AtomicBoolean announced = new AtomicBoolean();

    /** {@code changed} runs on the node's thread. */
    QueueFiller(BridgeContext bridge, ObserverQueue backlog, Runnable changed) {
        this.bridge = bridge;
        this.backlog = backlog;
        this.changed = changed;
    }

    @Override
    public void receive(String topic, byte[] payload) {
        if (LinkTopics.ALL.matches(topic)) {
            return;
        }
        try {
            if (payload.length == 0) {
                backlog.forgetRetained(topic);
            } else if (!TopicFilter.isTopic(topic)) {
                bridge.meters().count(Traffic.DROPPED, payload.length);
            } else if (payload.length > bridge.link().limits().envelopeBytes()) {
                bridge.meters().count(Traffic.DROPPED, payload.length);
                bridge.queues().refuse(backlog, topic);
            } else {
                store(topic, payload);
                bridge.queues().trim(backlog);
            }
        } catch (InterruptedException connectionEnded) {
            Thread.currentThread().interrupt();
        }
        announce();
    }

    @Override
    public void missed() {
        backlog.noteBreak();
        announce();
    }

    private void store(String topic, byte[] payload) throws InterruptedException {
        for (boolean first = true; ; first = false) {
            try {
                backlog.add(topic, payload);
                return;
            } catch (IOException e) {
                if (first) {
                    LOG.warn(
                            "Messages for CoAP observers wait at the broker until they can be stored: {}",
                            e.toString());
                }
                Thread.sleep(RETRY.toMillis());
            }
        }
    }

    private void announce() {
        if (announced.compareAndSet(false, true)) {
            bridge.node().execute(() -> {
                announced.set(false);
                changed.run();
            });
        }
    }
}
