package org.ubipri.prisec.gateway.faults;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Message;

/** What one reader's application was given. Thread-safe. */
final class Tally {
    final String reader;
    final String transport;
    final Queue<String> wrongs = new ConcurrentLinkedQueue<>();
    final Map<Reason, Integer> rejections = new ConcurrentHashMap<>();

    private final Map<String, Flow> flows;
    private final Map<Flow, BitSet> accepted = new HashMap<>();

    /** {@code flows} are by topic. */
    Tally(String transport, String reader, Map<String, Flow> flows) {
        this.transport = transport;
        this.reader = reader;
        this.flows = flows;
    }

    ClientOptions options() {
        return ClientOptions.defaults()
                .withTimeout(Victim.PATIENCE)
                .withRejections(rejection -> rejections.merge(rejection.reason(), 1, Integer::sum));
    }

    synchronized void accept(Message message) {
        Flow flow = flows.get(message.topic());
        byte[] payload = message.payload();
        int number =
                payload.length < Integer.BYTES ? -1 : ByteBuffer.wrap(payload).getInt();
        if (flow == null || !flow.writer.equals(message.writer()) || !Arrays.equals(payload, flow.payload(number))) {
            wrongs.add(reader + " accepted an altered message on " + message.topic());
            return;
        }
        BitSet numbers = accepted.computeIfAbsent(flow, first -> new BitSet());
        if (numbers.get(number)) {
            wrongs.add(reader + " accepted message " + number + " on " + flow.topic + " twice");
        }
        numbers.set(number);
    }

    /** How many of these messages it has not had. */
    synchronized int missing(Flow flow, BitSet numbers) {
        BitSet missing = (BitSet) numbers.clone();
        missing.andNot(accepted.getOrDefault(flow, new BitSet()));
        return missing.cardinality();
    }

    synchronized void countInto(Map<String, Integer> byRoute) {
        accepted.forEach((flow, numbers) ->
                byRoute.merge(flow.transport + " to " + transport, numbers.cardinality(), Integer::sum));
    }
}
