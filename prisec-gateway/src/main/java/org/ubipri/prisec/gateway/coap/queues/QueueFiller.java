package org.ubipri.prisec.gateway.coap.queues;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.coap.exchange.BridgeContext;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters.Traffic;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * Writes a subscription's messages into its queue, on the thread of the MQTT connection. The broker keeps each message
 * until that is done.
 */
public final class QueueFiller implements Broker.Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(QueueFiller.class);
    private static final Duration RETRY = Duration.ofMillis(200);

    private final BridgeContext bridge;
    private final ObserverQueues queues;
    private final ObserverQueue backlog;
    private final Runnable changed;
    private final AtomicBoolean announced = new AtomicBoolean();

    /** {@code changed} runs on the node's thread. */
    public QueueFiller(BridgeContext bridge, ObserverQueues queues, ObserverQueue backlog, Runnable changed) {
        this.bridge = bridge;
        this.queues = queues;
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
                queues.refuse(backlog, topic);
            } else {
                store(topic, payload);
                queues.trim(backlog);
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
