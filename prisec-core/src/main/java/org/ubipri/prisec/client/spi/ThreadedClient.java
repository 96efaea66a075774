package org.ubipri.prisec.client.spi;

import static java.util.Objects.requireNonNull;

import java.util.OptionalLong;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.CredentialSecrets;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.client.internal.ClientSession;
import org.ubipri.prisec.client.internal.MessageBudget;
import org.ubipri.prisec.client.internal.NonBlockingThread;
import org.ubipri.prisec.client.internal.OutgoingMessage;
import org.ubipri.prisec.client.internal.Promise;
import org.ubipri.prisec.client.internal.RejectionEvent;
import org.ubipri.prisec.client.internal.SessionThread;
import org.ubipri.prisec.client.internal.Subscriber;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.transport.Receipt;
import org.ubipri.prisec.spi.transport.Transport;
import org.ubipri.prisec.spi.transport.TransportListener;
import org.ubipri.prisec.spi.util.DaemonThreads;

/** Puts threads and bounds around a {@link ClientSession}: one thread for the protocol, and one for the handlers. */
public final class ThreadedClient implements PrisecClient {
    private static final int MAX_QUEUED_LINK_FRAMES = 4096;

    private final Transport transport;
    private final long timeoutMillis;
    private final ThreadPoolExecutor handlers;
    private final SessionThread thread;
    private final ClientSession session;
    private final MessageBudget outbound = new MessageBudget();
    private final MessageBudget inbound = new MessageBudget();
    private volatile @Nullable Thread handlerThread;
    private boolean closed;

    private ThreadedClient(DeviceSecrets secrets, ClientOptions options, Transport transport) {
        String name = "prisec-" + secrets.device();
        this.transport = transport;
        this.timeoutMillis = options.timeout().toMillis();
        this.handlers = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> newHandlerThread(task, name + "-handlers"),
                new ThreadPoolExecutor.DiscardPolicy());
        this.thread = new SessionThread(name, self -> new ClientSession(secrets, options, transport, self, handlers));
        this.session = thread.session;
    }

    /** The client owns the transport from here on, and closes it if connecting fails. */
    public static ThreadedClient connect(Credentials credentials, ClientOptions options, Transport transport) {
        ThreadedClient client = new ThreadedClient(CredentialSecrets.of(credentials), options, transport);
        client.thread.start();
        try {
            transport.connect(client.new SessionInbox());
            return client;
        } catch (RuntimeException e) {
            client.close();
            throw e;
        }
    }

    @Override
    public void publish(String topic, byte[] payload) {
        publishAsync(topic, payload).await();
    }

    @Override
    public void publishRetained(String topic, byte[] payload) {
        publishRetainedAsync(topic, payload).await();
    }

    @Override
    public Delivery publishAsync(String topic, byte[] payload) {
        return submit(topic, payload, MessageType.LIVE);
    }

    @Override
    public Delivery publishRetainedAsync(String topic, byte[] payload) {
        return submit(topic, payload, MessageType.RETAINED);
    }

    /** For a topic that is being cleared past this client, so that it never publishes its last value there again. */
    public void forgetRetained(String topic) {
        thread.execute(() -> session.writer.forgetRetained(topic));
    }

    /** What keeps the client from the gateway, or null if nothing is known to. It asks nobody, and never blocks. */
    public @Nullable PrisecException fault() {
        PrisecException refusal = transport.lastRefusal();
        Reason ofLink = session.linkFault;
        return refusal == null && ofLink != null ? new PrisecException(ofLink, ofLink.explanation()) : refusal;
    }

    @Override
    public Subscription subscribe(String filter, Consumer<Message> handler) {
        NonBlockingThread.checkMayBlock();
        Subscriber subscriber = new Subscriber(
                TopicFilter.parse(filter),
                requireNonNull(handler),
                gone -> thread.execute(() -> session.subscriptions.remove(gone)));
        transport.checkTopic(filter);
        if (!thread.offer(() -> session.subscriptions.add(subscriber))) {
            subscriber.fail(Reason.CLOSED);
        }
        try {
            awaitAnswer(subscriber);
            return subscriber.settled.get();
        } catch (PrisecException e) {
            subscriber.detach();
            thread.execute(() -> session.detach(subscriber));
            throw e;
        }
    }

    /** The broker's answer comes behind its messages, so the wait goes on while handlers are making room for those. */
    private void awaitAnswer(Subscriber subscriber) {
        long first = inbound.heldBack();
        long seen = first;
        while (!subscriber.settled.awaitAtMost(timeoutMillis)) {
            long now = inbound.heldBack();
            if (!subscriber.awaitsBroker || now == seen || now - first > MessageBudget.MAX_MESSAGES) {
                subscriber.timeOut(transport.lastRefusal());
            }
            seen = now;
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // threads are compared by identity
    public void close() {
        outbound.close();
        inbound.close();
        session.revalidator.close();
        handlers.shutdown();
        // What no handler has seen stays unacknowledged, so a persistent session gets it again.
        handlers.getQueue().clear();
        Thread caller = Thread.currentThread();
        if (caller == thread || caller == handlerThread) {
            // The client's own threads must go on, to acknowledge the message in hand and send what is on its way.
            new Thread(this::finishClosing, thread.getName() + "-closing").start();
        } else {
            finishClosing();
        }
    }

    SessionThread thread() {
        return thread;
    }

    private synchronized void finishClosing() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            outbound.awaitEmpty(timeoutMillis);
            handlers.awaitTermination(timeoutMillis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            thread.stopSoon();
            transport.close();
            session.dispatcher.reportRemainingGaps();
            session.reader.awaitingSubscription.losses().forEach(session.dispatcher::report);
        }
    }

    private Promise<byte[]> submit(String topic, byte[] payload, MessageType type) {
        transport.checkTopic(TopicFilter.checkTopic(topic));
        int size = payload.length;
        if (size > Envelope.MAX_PAYLOAD_BYTES) {
            throw new PrisecException(Reason.TOO_LARGE, "the payload has " + size + " bytes, and the limit is 16 MiB");
        }
        OutgoingMessage message = new OutgoingMessage(topic, payload.clone(), type);
        try {
            boolean admitted = outbound.enter(size);
            if (admitted) {
                message.outcome.whenDone(() -> outbound.leave(size), failure -> outbound.leave(size));
            }
            if (!admitted || !thread.offer(() -> session.writer.add(message))) {
                message.fail(Reason.CLOSED);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            message.fail(Reason.BUSY);
        }
        return message.outcome;
    }

    private Thread newHandlerThread(Runnable task, String name) {
        Thread created = DaemonThreads.named(name).newThread(task);
        handlerThread = created;
        return created;
    }

    private final class SessionInbox implements TransportListener {
        private final AtomicInteger queuedLinkFrames = new AtomicInteger();

        @Override
        public void linkFrame(byte[] frame) {
            if (frame.length <= RequestHeader.MAX_FRAME_BYTES && queuedLinkFrames.get() < MAX_QUEUED_LINK_FRAMES) {
                queuedLinkFrames.incrementAndGet();
                thread.execute(() -> {
                    queuedLinkFrames.decrementAndGet();
                    session.onLinkFrame(frame);
                });
            }
        }

        @Override
        public void requestUnauthorized(byte[] request) {
            thread.execute(() -> session.onUnauthorized(request));
        }

        @Override
        public void message(String topic, byte[] envelope, Runnable acknowledge) throws InterruptedException {
            int size = envelope.length;
            if (inbound.enter(size)) {
                thread.execute(() -> session.reader.add(topic, envelope, () -> {
                    inbound.leave(size);
                    acknowledge.run();
                }));
            }
        }

        @Override
        public void keptMessage(String topic, byte[] envelope, Receipt receipt) throws InterruptedException {
            if (inbound.enter(envelope.length)) {
                Receipt counted = inbound.leaveWith(receipt, envelope.length);
                thread.execute(() -> session.reader.addKept(topic, envelope, counted));
            }
        }

        @Override
        public void missed(String filter, OptionalLong count) {
            Rejection gap = RejectionEvent.gap(filter, count);
            if (!thread.offer(() -> session.dispatcher.reportGap(gap))) {
                // The transport found it while closing.
                session.dispatcher.report(gap);
            }
        }

        @Override
        public void reconnected() {
            thread.execute(session::onReconnect);
        }

        @Override
        public void loginRefused() {
            thread.execute(() -> session.subscriptions.refuseAll(Reason.LOGIN_REFUSED));
        }

        @Override
        public void requestsRefused(PrisecException failure) {
            thread.execute(() -> {
                session.writer.failKeyless(failure);
                session.subscriptions.failUnanswered(failure);
            });
        }

        @Override
        public void subscriptionRefused(String filter, PrisecException failure) {
            thread.execute(() -> session.subscriptions.onBrokerRefusal(filter, failure));
        }

        @Override
        public void takenOver(String filter) {
            thread.execute(() -> session.dispatcher.reportGap(RejectionEvent.takeover(filter)));
        }

        @Override
        public void listenAgain(String filter) {
            thread.execute(() -> session.subscriptions.listenAgain(filter));
        }

        @Override
        public byte[] sealWill(String topic, byte[] payload, Runnable outdated) {
            thread.execute(() -> session.will.onSealing(outdated));
            return submit(topic, payload, MessageType.WILL).get();
        }
    }
}
