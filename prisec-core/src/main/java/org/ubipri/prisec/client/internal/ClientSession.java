package org.ubipri.prisec.client.internal;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.internal.keys.LeasedKey;
import org.ubipri.prisec.client.internal.keys.LeasedKeyFactory;
import org.ubipri.prisec.client.internal.keys.LinkClient;
import org.ubipri.prisec.client.internal.keys.ReadKeys;
import org.ubipri.prisec.client.internal.keys.WillKey;
import org.ubipri.prisec.client.internal.keys.WriteKeys;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.FrameType;
import org.ubipri.prisec.spi.protocol.Hint;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.transport.Transport;

/**
 * The client's whole protocol as a state machine that neither blocks nor has a thread. One thread at a time tells it
 * what happened and then calls {@link #advance}.
 */
public final class ClientSession {
    /** While a received message waits, its budgets and pauses are looked at this often. Replies do not wait for it. */
    private static final long BUSY_TICK_MILLIS = 50;

    /** Timers stop while a device sleeps, so the clock is looked at this often whatever is due. */
    private static final long IDLE_TICK_MILLIS = 5000;

    /** Looking for keys to renew early takes a pass over all of them. */
    private static final long EARLY_RENEWAL_SPACING_MILLIS = 1000;

    public final Writer writer;
    public final Reader reader;
    public final Subscriptions subscriptions;
    public final DirectKeys direct;
    public final WillKey will;
    public final KeyRevalidator revalidator;
    public final HandlerDispatcher dispatcher;

    /** Why the key service gives no replies, or null. Any thread may read it. */
    public volatile @Nullable Reason linkFault;

    private final ClientOptions options;
    private final LinkClient link;
    private final LeasedKeyFactory leases;
    private final WriteKeys writeKeys;
    private final ReadKeys readKeys;

    /** Read once for each step, so that a lease cannot end halfway through a queue and let later messages pass. */
    private long now;

    private long nextEarlyRenewalAt = Long.MIN_VALUE;

    /** {@code self} runs a task on the session's thread, later; {@code handlers} runs the application's code in order. */
    public ClientSession(
            DeviceSecrets secrets, ClientOptions options, Transport transport, Executor self, Executor handlers) {
        this.options = options;
        this.now = options.clock().getAsLong();
        this.link = new LinkClient(secrets, transport, () -> now);
        this.leases = new LeasedKeyFactory(link, options.battery(), this::onGranted);
        this.writeKeys = new WriteKeys(link, leases);
        this.readKeys = new ReadKeys(link, leases);
        this.dispatcher = new HandlerDispatcher(handlers, options);
        this.revalidator = new KeyRevalidator(link, options.clock(), self);
        this.will = new WillKey(link);
        this.subscriptions = new Subscriptions(link, transport, self, dispatcher, this::onSubscribed);
        this.writer = new Writer(
                link, writeKeys, will, transport, self, options.timeout().toMillis());
        this.reader = new Reader(link, readKeys, subscriptions, dispatcher, revalidator);
        this.direct = new DirectKeys(
                link, writeKeys, readKeys, subscriptions, options.timeout().toMillis());
    }

    /** Must be called before each batch of events. */
    public void readClock() {
        now = options.clock().getAsLong();
    }

    /** Does what can now be done, and returns for how many milliseconds nothing more will be due by itself. */
    public long advance() {
        readClock();
        writer.failOverdue();
        writer.pump();
        reader.pump();
        direct.pump();
        revalidator.pump();
        will.pump();
        if (now >= nextEarlyRenewalAt && link.isAboutToRenew()) {
            nextEarlyRenewalAt = now + EARLY_RENEWAL_SPACING_MILLIS;
            writeKeys.renewEarly();
            readKeys.renewEarly();
        }
        // Last, so that all the requests of this step can share a BATCH.
        link.tick();
        linkFault = link.fault();
        boolean busy = reader.isWaiting() || direct.isWaiting() || revalidator.isWaiting();
        long dueAt = Math.min(link.nextDueAt(), Math.min(writer.nextDueAt(), will.nextDueAt()));
        return Math.min(dueAt, now + (busy ? BUSY_TICK_MILLIS : IDLE_TICK_MILLIS)) - now;
    }

    public void onLinkFrame(byte[] frame) {
        try {
            if (FrameType.of(frame) == FrameType.HINT) {
                onHint(Hint.parse(frame));
            } else {
                link.onReply(frame);
            }
        } catch (BadFrameException e) {
            // Anyone may be able to publish on the link's topic. A request that got no true reply is repeated.
        }
    }

    public void onUnauthorized(byte[] request) {
        try {
            link.onUnauthorized(request);
        } catch (BadFrameException e) {
            throw new IllegalArgumentException("the transport reported a request that this client did not make", e);
        }
    }

    public void onReconnect() {
        link.repeatUnanswered();
        writeKeys.onReconnect();
        readKeys.onReconnect();
        will.onReconnect();
        writer.plainValues.onReconnect();
        subscriptions.listenAgainToAll();
    }

    /** Removes a subscriber whose attempt to subscribe has failed. */
    public void detach(Subscriber subscriber) {
        subscriptions.detach(subscriber);
        reader.onDetached();
    }

    void close() {
        writer.close();
        direct.close();
        revalidator.close();
        subscriptions.close();
    }

    private void onGranted(LeasedKey key) {
        writeKeys.onGranted(key);
        if (key.proven) {
            writer.plainValues.onProvenKey(key);
        }
    }

    private void onSubscribed(TopicFilter filter) {
        reader.onSubscribed(filter);
    }

    private void onHint(Hint hint) {
        link.onServiceHeard();
        if (hint.keyIds().isEmpty()) {
            link.onRightsChanged();
            readKeys.onRightsChanged();
            will.onRightsChanged();
            subscriptions.listenAgainToAll();
        }
        for (long keyId : hint.keyIds()) {
            leases.onHint(keyId);
            writeKeys.onHint(keyId);
            readKeys.onHint(keyId);
            will.onHint(keyId);
            writer.plainValues.onHint(keyId);
        }
    }
}
