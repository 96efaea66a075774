package org.ubipri.prisec.gateway.coap.exchange;

import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.KeyMID;
import org.eclipse.californium.core.network.deduplication.Deduplicator;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.CoapNode;
import org.ubipri.prisec.keys.spi.link.HeapPlan;

/**
 * Remembers requests, so that a retransmission gets the first answer again and has no second effect. Californium's own
 * deduplicators have no overall bound; this one forgets the oldest once it holds too many bytes.
 */
public final class RequestDeduplicator implements Deduplicator {
    private static final long MAX_BYTES = HeapPlan.OF_THIS_PROCESS.coapRecentBytes();
    private static final Duration LIFETIME = Duration.ofSeconds(247);

    /** Twice the retransmissions of a client. A request's source can be forged, so a long answer is repeated no more. */
    private static final int MAX_LONG_REPEATS = 8;

    // Estimates from above of the objects behind an exchange with its response, and behind a parsed option.
    private static final int EXCHANGE_BYTES = 4096;
    private static final int OPTION_BYTES = 96;

    private final Map<KeyMID, Remembered> requests = new LinkedHashMap<>();
    private long bytes;

    private record Remembered(Exchange exchange, int bytes, long since, int longRepeats) {}

    /** A fast client's message ids come round within the lifetime, so a retransmission must match in every byte. */
    @Override
    public synchronized @Nullable Exchange findPrevious(KeyMID key, Exchange exchange) {
        Remembered known = requests.get(key);
        Request request = exchange.getRequest();
        if (known != null
                && known.longRepeats() < MAX_LONG_REPEATS
                && !CoapNode.cameToDifferentAddresses(known.exchange().getRequest(), request)
                && Arrays.equals(known.exchange().getRequest().getBytes(), request.getBytes())) {
            Response answer = known.exchange().getCurrentResponse();
            if (answer != null && CoapLimits.amplifies(request, answer.getPayloadSize())) {
                requests.put(
                        key, new Remembered(known.exchange(), known.bytes(), known.since(), known.longRepeats() + 1));
            }
            return known.exchange();
        }
        remember(key, exchange);
        return null;
    }

    @Override
    public synchronized boolean replacePrevious(KeyMID key, Exchange previous, Exchange exchange) {
        remember(key, exchange);
        return true;
    }

    @Override
    public synchronized @Nullable Exchange find(KeyMID key) {
        Remembered found = requests.get(key);
        return found == null ? null : found.exchange();
    }

    /** For a request that can safely be handled again, such as a block in the middle of a transfer. */
    synchronized void forget(Exchange exchange) {
        remove(new KeyMID(exchange.getRequest().getMID(), exchange.getPeersIdentity()));
    }

    public synchronized void sweep() {
        while (!requests.isEmpty()) {
            Map.Entry<KeyMID, Remembered> oldest =
                    requests.entrySet().iterator().next();
            if (bytes <= MAX_BYTES
                    && !CoapLimits.hasPassed(LIFETIME, oldest.getValue().since())) {
                return;
            }
            remove(oldest.getKey());
        }
    }

    @Override
    public synchronized boolean isEmpty() {
        return requests.isEmpty();
    }

    @Override
    public synchronized int size() {
        return requests.size();
    }

    @Override
    public synchronized void clear() {
        requests.clear();
        bytes = 0;
    }

    @Override
    public void start() {}

    @Override
    public void stop() {
        clear();
    }

    @Override
    public void setExecutor(ScheduledExecutorService executor) {}

    /** The memory that a parsed request takes. */
    public static int weightOf(Request request) {
        return EXCHANGE_BYTES
                + 3 * request.getBytes().length
                + OPTION_BYTES * request.getOptions().asSortedList().size();
    }

    private void remember(KeyMID key, Exchange exchange) {
        remove(key);
        Remembered entry = new Remembered(exchange, weightOf(exchange.getRequest()), System.nanoTime(), 0);
        requests.put(key, entry);
        bytes += entry.bytes();
        sweep();
    }

    private void remove(KeyMID key) {
        Remembered removed = requests.remove(key);
        if (removed != null) {
            bytes -= removed.bytes();
        }
    }
}
