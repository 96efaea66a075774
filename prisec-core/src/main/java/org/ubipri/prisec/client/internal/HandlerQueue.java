package org.ubipri.prisec.client.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.ubipri.prisec.client.Message;

/** Opened messages that wait for the handlers' thread. Those of a failed {@code subscribe} are taken back. Thread-safe. */
final class HandlerQueue {
    private final Set<Entry> entries = new LinkedHashSet<>();

    private static final class Entry {
        final IncomingMessage message;
        final List<Subscriber> subscribers;

        Entry(IncomingMessage message, List<Subscriber> subscribers) {
            this.message = message;
            this.subscribers = subscribers;
        }

        List<Consumer<Message>> handlers() {
            List<Consumer<Message>> attached = new ArrayList<>(subscribers.size());
            for (Subscriber subscriber : subscribers) {
                if (!subscriber.isDetached()) {
                    attached.add(subscriber);
                }
            }
            return attached;
        }
    }

    /** The handlers' thread calls the result to take the message out. It gives no handlers if it must be taken back. */
    synchronized Supplier<List<Consumer<Message>>> add(IncomingMessage message, List<Subscriber> subscribers) {
        Entry entry = new Entry(message, subscribers);
        entries.add(entry);
        return () -> take(entry);
    }

    /** Takes out those that a failed {@code subscribe} has left without a handler, the newest first. */
    synchronized List<IncomingMessage> takeBack() {
        List<IncomingMessage> orphans = new ArrayList<>();
        for (Iterator<Entry> rest = entries.iterator(); rest.hasNext(); ) {
            Entry entry = rest.next();
            if (entry.handlers().isEmpty()) {
                orphans.add(entry.message);
                rest.remove();
            }
        }
        Collections.reverse(orphans);
        return orphans;
    }

    private synchronized List<Consumer<Message>> take(Entry entry) {
        List<Consumer<Message>> handlers = entry.handlers();
        if (!handlers.isEmpty()) {
            entries.remove(entry);
        }
        return handlers;
    }
}
