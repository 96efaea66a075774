package org.ubipri.prisec.mqtt.spi.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.logging.Logger;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.spi.connection.Threads;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.transport.Receipt;

/**
 * The unacknowledged deliveries on one connection of a persistent session. A broker sends only so many, so those that
 * wait for a handler would in the end stop the rest. They stay unacknowledged, and so safe at the broker, for as long as
 * there is known to be room beside them. Thread-safe.
 */
final class DeliveryWindow {
    /** The embedded broker's. Any other is known only to be as large as it has been seen to be. */
    static final int EMBEDDED_SIZE = 256;

    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());

    /** A program that is starting makes its next subscription sooner. */
    private static final long GRACE_MILLIS = 3000;

    /** Few brokers have a smaller window, so there is less hurry. */
    private static final int SMALL_SIZE = 10;

    private static final long GRACE_WHILE_SMALL_MILLIS = 30_000;

    private final Set<Delivery> postponed = new LinkedHashSet<>();
    private int size;
    private int unacknowledged;
    private long graceMillis = Long.MAX_VALUE;
    private boolean makingRoom;
    private boolean closed;

    DeliveryWindow(int knownSize) {
        this.size = knownSize;
    }

    /** {@code handled} runs when the client is done with it, and {@code acknowledge} then or earlier. */
    synchronized Receipt add(String topic, Runnable handled, Runnable acknowledge) {
        size = Math.max(size, ++unacknowledged);
        return new Delivery(topic, handled, acknowledge);
    }

    /** For a connection that has ended. The broker sends again what was not acknowledged. */
    synchronized void close() {
        closed = true;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it does nothing once the window is closed
    private void onPostponed() {
        if (makingRoom) {
            makeRoom();
            return;
        }
        long grace = size < SMALL_SIZE ? GRACE_WHILE_SMALL_MILLIS : GRACE_MILLIS;
        if (isHalfPostponed() && grace < graceMillis) {
            graceMillis = grace;
            Threads.TIMER.schedule(this::endGrace, grace, MILLISECONDS);
        }
    }

    private synchronized void endGrace() {
        graceMillis = Long.MAX_VALUE;
        if (isHalfPostponed() && !makingRoom) {
            makingRoom = true;
            LOG.warning("the session has messages on "
                    + Text.quote(postponed.iterator().next().topic)
                    + " and no handler for them. So that others can pass, some now wait in memory, and are lost if this"
                    + " program ends first. Subscribe to their filter; closing that subscription ends it for good");
            makeRoom();
        }
    }

    private boolean isHalfPostponed() {
        return !closed && postponed.size() > size / 2;
    }

    private void makeRoom() {
        while (isHalfPostponed()) {
            postponed.iterator().next().release();
        }
    }

    private final class Delivery implements Receipt {
        private final String topic;
        private final Runnable handled;
        private final Runnable acknowledge;
        private boolean acknowledged;

        Delivery(String topic, Runnable handled, Runnable acknowledge) {
            this.topic = topic;
            this.handled = handled;
            this.acknowledge = acknowledge;
        }

        @Override
        public void acknowledge() {
            handled.run();
            release();
        }

        @Override
        public void postpone() {
            synchronized (DeliveryWindow.this) {
                if (!acknowledged && postponed.add(this)) {
                    onPostponed();
                }
            }
        }

        @Override
        public void resume() {
            synchronized (DeliveryWindow.this) {
                postponed.remove(this);
            }
        }

        @Override
        public boolean isAcknowledged() {
            synchronized (DeliveryWindow.this) {
                return acknowledged;
            }
        }

        private void release() {
            synchronized (DeliveryWindow.this) {
                if (!acknowledged) {
                    acknowledged = true;
                    unacknowledged--;
                    postponed.remove(this);
                    acknowledge.run();
                }
            }
        }
    }
}
