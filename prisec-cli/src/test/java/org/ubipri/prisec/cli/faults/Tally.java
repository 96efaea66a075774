package org.ubipri.prisec.cli.faults;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** What one reader's application was given. Thread-safe. */
final class Tally {
    final String reader;
    final String transport;
    final String filter;
    final Queue<String> wrongs = new ConcurrentLinkedQueue<>();
    final Map<Reason, Integer> rejections = new ConcurrentHashMap<>();

    private final boolean mayMiss;
    private final Map<String, Flow> flows;
    /** A gap report covers only what had been sent by then. */
    private final Map<Flow, Integer> sentBeforeGap = new HashMap<>();
    /** By topic, the messages that a proxy altered, each of which was reported. */
    private final Map<String, Integer> garbled = new HashMap<>();

    private final Map<Flow, BitSet> accepted = new HashMap<>();
    private final Map<String, Integer> byWriter = new ConcurrentHashMap<>();

    /** {@code flows} are by topic. Unless it {@code mayMiss} messages, a gap report is a fault too. */
    Tally(String transport, String reader, String filter, boolean mayMiss, Map<String, Flow> flows) {
        this.transport = transport;
        this.reader = reader;
        this.filter = filter;
        this.mayMiss = mayMiss;
        this.flows = flows;
    }

    /** The defaults, and a listener in place of the log. */
    ClientOptions options() {
        return ClientOptions.defaults().withRejections(this::reject);
    }

    private synchronized void reject(Rejection rejection) {
        rejections.merge(rejection.reason(), 1, Integer::sum);
        if ((rejection.reason() == Reason.BAD_TAG || rejection.reason() == Reason.BAD_PROOF)
                && transport.equals("CoAP")) {
            garbled.merge(rejection.topic(), 1, Integer::sum);
        } else if (rejection.reason() == Reason.MISSED
                && mayMiss
                && rejection.topic().equals(filter)) {
            flows.values().forEach(flow -> sentBeforeGap.put(flow, flow.sent()));
        } else if (rejection.reason() == Reason.MISSED) {
            wrongs.add(reader + " was told of a gap in " + rejection.topic() + ", where none is allowed");
        }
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
        byWriter.merge(flow.writer, 1, Integer::sum);
    }

    boolean needsEveryMqttMessage() {
        return transport.equals("MQTT") && !mayMiss;
    }

    int acceptedFrom(List<String> writers) {
        return writers.stream()
                .mapToInt(writer -> byWriter.getOrDefault(writer, 0))
                .sum();
    }

    /** How many of these messages it should have had, and has neither had nor been told of. */
    synchronized int missing(Flow flow, BitSet numbers) {
        if (!TopicFilter.parse(filter).matches(flow.topic)) {
            return 0;
        }
        BitSet missing = (BitSet) numbers.clone();
        missing.andNot(accepted.getOrDefault(flow, new BitSet()));
        missing.clear(0, sentBeforeGap.getOrDefault(flow, 0));
        return Math.max(0, missing.cardinality() - garbled.getOrDefault(flow.topic, 0));
    }

    synchronized void countInto(Map<String, Integer> byRoute) {
        accepted.forEach((flow, numbers) ->
                byRoute.merge(flow.transport + " to " + transport, numbers.cardinality(), Integer::sum));
    }
}
