package org.ubipri.prisec.client.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.keys.AgeRules;
import org.ubipri.prisec.client.internal.keys.LinkClient;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.transport.Transport;

/** Keeps each filter that the application wants both listened for at the key service and subscribed at the broker. */
public final class Subscriptions {
    /** In case the hint that would end a refusal is lost. */
    private static final long REFUSED_RETRY_MILLIS = 30_000;

    private static final long BUSY_RETRY_MILLIS = 1000;
    private static final long LISTEN_SPACING_MILLIS = 100;

    private final LinkClient link;
    private final Transport transport;
    private final Executor session;
    private final HandlerDispatcher dispatcher;
    private final Consumer<TopicFilter> added;
    private final Map<String, Filter> filters = new LinkedHashMap<>();

    private static final class Filter {
        final TopicFilter topics;
        final long subscribedAt;
        final List<Subscriber> subscribers = new ArrayList<>();
        LinkClient.@Nullable Call listen;
        long nextListenAt = Long.MIN_VALUE;

        Filter(TopicFilter topics, long subscribedAt) {
            this.subscribedAt = subscribedAt;
            this.topics = topics;
        }
    }

    Subscriptions(
            LinkClient link,
            Transport transport,
            Executor session,
            HandlerDispatcher dispatcher,
            Consumer<TopicFilter> added) {
        this.added = added;
        this.link = link;
        this.transport = transport;
        this.session = session;
        this.dispatcher = dispatcher;
    }

    public void add(Subscriber subscriber) {
        Filter filter =
                filters.computeIfAbsent(subscriber.filter.toString(), any -> new Filter(subscriber.filter, link.now()));
        filter.subscribers.add(subscriber);
        added.accept(filter.topics);
        listenAt(link.now(), filter);
    }

    public void remove(Subscriber subscriber) {
        remove(subscriber, transport::unsubscribe);
    }

    void detach(Subscriber subscriber) {
        remove(subscriber, transport::abandon);
    }

    private void remove(Subscriber subscriber, Consumer<String> ifLast) {
        String text = subscriber.filter.toString();
        Filter filter = filters.get(text);
        if (filter != null && filter.subscribers.remove(subscriber) && filter.subscribers.isEmpty()) {
            cancelListen(filter);
            filters.remove(text);
            ifLast.accept(text);
        }
    }

    List<Subscriber> handlersOf(String topic) {
        List<Subscriber> handlers = new ArrayList<>(1);
        for (Filter filter : filters.values()) {
            if (filter.topics.matches(topic)) {
                handlers.addAll(filter.subscribers);
            }
        }
        return handlers;
    }

    /** When the application first subscribed to a filter that it still has for this topic. */
    long subscribedAt(String topic) {
        long earliest = link.now();
        for (Filter filter : filters.values()) {
            if (filter.subscribedAt < earliest && filter.topics.matches(topic)) {
                earliest = filter.subscribedAt;
            }
        }
        return earliest;
    }

    /** A persistent session is there to get what was sent while the application was away. */
    long expectsMessagesSince(String topic) {
        return transport.hasPersistentSession() ? AgeRules.ANY_AGE : subscribedAt(topic);
    }

    public void listenAgain(String text) {
        Filter filter = filters.get(text);
        if (filter != null) {
            listenAt(filter.nextListenAt, filter);
        }
    }

    /** Includes the allowed filters: they may cover a channel that is new to this reader, whose keys must then change. */
    void listenAgainToAll() {
        filters.values().forEach(filter -> listenAt(filter.nextListenAt, filter));
    }

    /** Marks every subscription as refused, until its LISTEN is next allowed. */
    public void refuseAll(Reason reason) {
        filters.values().forEach(filter -> onRefusal(filter, reason));
    }

    /** A {@code subscribe} that is still waiting throws, and a running subscription is tried again. */
    public void onBrokerRefusal(String text, PrisecException failure) {
        Filter filter = filters.get(text);
        if (filter == null) {
            return;
        }
        boolean changed = false;
        for (Subscriber subscriber : filter.subscribers) {
            if (subscriber.settled.isDone()) {
                changed |= !subscriber.isDetached() && subscriber.settle(failure.reason());
            } else {
                subscriber.detach();
                subscriber.settled.fail(failure);
            }
        }
        if (changed) {
            dispatcher.reject(RejectionEvent.subscription(text, failure), () -> {});
        }
        listenAt(link.now() + REFUSED_RETRY_MILLIS, filter);
    }

    public void failUnanswered(PrisecException failure) {
        for (Filter filter : filters.values()) {
            for (Subscriber subscriber : filter.subscribers) {
                if (!subscriber.awaitsBroker) {
                    subscriber.settled.fail(failure);
                }
            }
        }
    }

    void close() {
        filters.values().forEach(filter -> filter.subscribers.forEach(subscriber -> subscriber.fail(Reason.CLOSED)));
    }

    private void listenAt(long notBefore, Filter filter) {
        cancelListen(filter);
        if (notBefore <= link.now()) {
            filter.nextListenAt = link.now() + LISTEN_SPACING_MILLIS;
        }
        LinkRequest request =
                new LinkRequest.Listen(filter.topics.toString(), LinkClient.ABILITIES, LinkClient.DECLARATION);
        filter.listen = link.askAt(notBefore, request, (reply, sentAt) -> onReply(filter, reply));
    }

    private void onReply(Filter filter, LinkReply reply) {
        filter.listen = null;
        if (reply instanceof LinkReply.Refused refused) {
            onRefusal(filter, refused.reason());
            listenAt(link.now() + (refused.reason() == Reason.BUSY ? BUSY_RETRY_MILLIS : REFUSED_RETRY_MILLIS), filter);
        } else {
            filter.subscribers.forEach(subscriber -> subscriber.awaitsBroker = true);
            Runnable started = () -> filter.subscribers.forEach(subscriber -> subscriber.settle(null));
            transport.subscribe(filter.topics.toString(), () -> session.execute(started));
        }
    }

    private void onRefusal(Filter filter, Reason reason) {
        boolean changed = false;
        for (Subscriber subscriber : filter.subscribers) {
            changed |= subscriber.settle(reason);
        }
        if (changed) {
            dispatcher.reject(RejectionEvent.subscription(filter.topics.toString(), reason), () -> {});
        }
    }

    private static void cancelListen(Filter filter) {
        if (filter.listen != null) {
            filter.listen.cancel();
        }
    }
}
