package org.ubipri.prisec.gateway.broker.embedded;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.BrokerContents;
import org.ubipri.prisec.gateway.broker.client.PersistentSubscriptions;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * Keeps an embedded broker running. Artemis stops for good at the first write that fails, so once the disk works again
 * a new one takes over its journal, its port and the gateway's subscriptions.
 */
public final class RestartingBroker implements Broker {
    private static final Logger LOG = LoggerFactory.getLogger(RestartingBroker.class);

    /** For the few journal files that a start makes. */
    private static final long ROOM_TO_START_BYTES = 16 << 20;

    private final Path directory;
    private final InetSocketAddress address;
    private final Function<InetSocketAddress, EmbeddedBroker> starter;
    private final Set<MovableSubscription> subscriptions = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService watchdog =
            Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("prisec-broker-watch"));
    private volatile EmbeddedBroker current;
    private volatile boolean stopped;

    /** {@code starter} starts a broker in {@code directory}, on the address that it is given and without devices. */
    public RestartingBroker(
            Path directory, InetSocketAddress bind, Function<InetSocketAddress, EmbeddedBroker> starter) {
        this.directory = directory;
        this.starter = starter;
        this.current = starter.apply(bind);
        this.address = new InetSocketAddress(bind.getAddress(), current.port());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Failures are logged.
    public void admitDevices() {
        current.admitDevices();
        watchdog.scheduleWithFixedDelay(this::replaceIfStopped, 1, 1, SECONDS);
    }

    public int port() {
        return address.getPort();
    }

    @Override
    public CompletableFuture<Void> publish(String topic, byte[] payload, boolean retained) {
        return current.publish(topic, payload, retained);
    }

    @Override
    public synchronized Subscription subscribe(TopicFilter filter, Receiver receiver) {
        MovableSubscription subscription = new MovableSubscription(filter, receiver);
        subscriptions.add(subscription);
        return subscription;
    }

    @Override
    public DurableSubscriptions durableSubscriptions() {
        return PersistentSubscriptions.onEmbedded(() -> running().endpoint());
    }

    /** Not one that has stopped, whose login a replacement that is starting would count as a failed one. */
    private EmbeddedBroker running() {
        if (stopped) {
            throw new PrisecException(Reason.UNREACHABLE, "the MQTT broker has stopped");
        }
        return current;
    }

    @Override
    public byte[] retainedHead(String topic) {
        return current.retainedHead(topic);
    }

    @Override
    public Optional<BrokerContents> contents() {
        return running().contents();
    }

    @Override
    public boolean isUp() {
        return current.isUp();
    }

    @Override
    public synchronized void close() {
        watchdog.shutdown();
        current.close();
    }

    private synchronized void replaceIfStopped() {
        if (watchdog.isShutdown() || !current.hasStopped()) {
            return;
        }
        if (!stopped) {
            stopped = true;
            LOG.error("The MQTT broker has stopped, and starts again once it can write to {}", directory);
            current.close();
        }
        if (canWrite()) {
            try {
                current = startReplacement();
                stopped = false;
                LOG.warn("The MQTT broker works again");
            } catch (RuntimeException e) {
                LOG.warn("The MQTT broker did not start again: {}", e.getMessage());
            }
        }
    }

    private EmbeddedBroker startReplacement() {
        EmbeddedBroker next = starter.apply(address);
        try {
            subscriptions.forEach(subscription -> subscription.moveTo(next));
            next.admitDevices();
            return next;
        } catch (RuntimeException e) {
            next.close();
            throw e;
        }
    }

    private boolean canWrite() {
        try {
            Files.delete(Files.write(directory.resolve("probe"), new byte[1]));
            return Files.getFileStore(directory).getUsableSpace() >= ROOM_TO_START_BYTES;
        } catch (IOException stillFailing) {
            return false;
        }
    }

    private final class MovableSubscription implements Subscription {
        private final TopicFilter filter;
        private final Receiver receiver;
        private Subscription attached;

        MovableSubscription(TopicFilter filter, Receiver receiver) {
            this.filter = filter;
            this.receiver = receiver;
            this.attached = current.subscribe(filter, receiver);
        }

        synchronized void moveTo(Broker next) {
            if (subscriptions.contains(this)) {
                attached = next.subscribe(filter, receiver);
            }
        }

        @Override
        public synchronized void close() {
            subscriptions.remove(this);
            attached.close();
        }
    }
}
