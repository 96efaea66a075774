package org.ubipri.prisec.coap;

import java.util.ArrayDeque;
import java.util.Deque;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.transport.TransportListener;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * Hands notifications to the inbox in the order in which they began to arrive. It has a thread of its own, because the
 * inbox may block while replies and hints must still get through.
 */
final class Arrivals implements AutoCloseable {
    private static final int MOST_MESSAGES = 256;
    private static final long MOST_BYTES = 2L * Notification.MAX_BYTES;

    private final GatewayEndpoint gateway;
    private final TransportListener inbox;
    private final Thread thread = DaemonThreads.named("prisec-coap-inbox").newThread(this::deliver);
    private final Deque<Place> line = new ArrayDeque<>();
    private long bytes;

    /** A message's place in the line. Until all its blocks have come, it counts as the largest there can be. */
    private static final class Place {
        private @Nullable Notification message;

        int weight() {
            return message == null ? Notification.MAX_BYTES : message.length();
        }
    }

    Arrivals(GatewayEndpoint gateway, TransportListener inbox) {
        this.gateway = gateway;
        this.inbox = inbox;
    }

    void start() {
        thread.start();
    }

    synchronized boolean isFull() {
        return line.size() >= MOST_MESSAGES || bytes >= MOST_BYTES;
    }

    /** If a download fails, the gateway gets no receipt and sends the message again. */
    void accept(Response first, Runnable garbled) {
        Place place = reserve();
        Download.complete(gateway, first, body -> arrived(place, body, garbled), () -> leave(place));
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void arrived(Place place, byte[] body, Runnable garbled) {
        try {
            Notification notification = Notification.parse(body);
            if (notification.isHint()) {
                leave(place);
                inbox.linkFrame(notification.frame());
            } else {
                fill(place, notification);
            }
        } catch (BadFrameException e) {
            leave(place);
            garbled.run();
        }
    }

    private synchronized Place reserve() {
        Place place = new Place();
        line.add(place);
        bytes += place.weight();
        return place;
    }

    private synchronized void fill(Place place, Notification message) {
        bytes += message.length() - place.weight();
        place.message = message;
        notifyAll();
    }

    private synchronized void leave(Place place) {
        line.removeLastOccurrence(place);
        bytes -= place.weight();
        notifyAll();
    }

    private synchronized Notification next() throws InterruptedException {
        while (true) {
            Place first = line.peek();
            if (first != null && first.message != null) {
                line.remove();
                bytes -= first.weight();
                return first.message;
            }
            wait();
        }
    }

    private void deliver() {
        try {
            while (true) {
                Notification message = next();
                inbox.message(message.topic(), message.frame(), () -> {});
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }
}
