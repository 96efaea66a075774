package org.ubipri.prisec.keys.internal.store;

import java.util.Deque;
import java.util.Optional;
import org.ubipri.prisec.keys.spi.store.KeyRecords;
import org.ubipri.prisec.keys.spi.store.PendingSeals;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.ReplayRecords.Requester;
import org.ubipri.prisec.keys.spi.store.SeenNumbers;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** The part of {@link MemoryStore} that tells replays. */
final class MemoryReplayRecords implements ReplayRecords {
    private record RunId(long deviceNumber, long run) {}

    /** A key with a reader or a topic. */
    private record KeyUse(long keyId, String name) {}

    private record Stream(String reader, String topic, MessageType type) {}

    private final MemoryTable<Long, RequestHeader> createdFor;
    private final MemoryTable<RunId, Run> runs;
    private final MemoryTable<KeyUse, SeenNumbers> opened;
    private final MemoryTable<Stream, Newest> newestOpened;
    private final MemoryTable<KeyUse, Long> retainedCounters;
    private final MemoryTable<String, PendingSeals> seals;
    private final MemoryTable<Long, Requester> requesters;

    MemoryReplayRecords(Deque<Runnable> undo, MemoryTable<Long, RequestHeader> createdFor) {
        this.createdFor = createdFor;
        runs = new MemoryTable<>(undo);
        opened = new MemoryTable<>(undo);
        newestOpened = new MemoryTable<>(undo);
        retainedCounters = new MemoryTable<>(undo);
        seals = new MemoryTable<>(undo);
        requesters = new MemoryTable<>(undo);
    }

    @Override
    public Optional<Run> run(long deviceNumber, long run) {
        return runs.get(new RunId(deviceNumber, run));
    }

    @Override
    public void putRun(long deviceNumber, long run, Run state) {
        runs.put(new RunId(deviceNumber, run), state);
    }

    @Override
    public SeenNumbers opened(long keyId, String reader) {
        return opened.get(new KeyUse(keyId, reader)).orElse(SeenNumbers.NONE);
    }

    @Override
    public void putOpened(long keyId, String reader, SeenNumbers counters) {
        opened.put(new KeyUse(keyId, reader), counters);
    }

    @Override
    public Optional<Newest> newestOpened(String reader, String topic, MessageType type) {
        return newestOpened.get(new Stream(reader, topic, type));
    }

    @Override
    public void putNewestOpened(String reader, String topic, MessageType type, Newest newest) {
        newestOpened.put(new Stream(reader, topic, type), newest);
    }

    @Override
    public Optional<Long> retainedCounter(long keyId, String topic) {
        return retainedCounters.get(new KeyUse(keyId, topic));
    }

    @Override
    public void putRetainedCounter(long keyId, String topic, long counter) {
        retainedCounters.put(new KeyUse(keyId, topic), counter);
    }

    @Override
    public Optional<PendingSeals> pendingSeals(String topic) {
        return seals.get(topic);
    }

    @Override
    public void putPendingSeals(String topic, PendingSeals pending) {
        if (pending.seals().isEmpty()) {
            seals.remove(topic);
        } else {
            seals.put(topic, pending);
        }
    }

    @Override
    public Requester requesterOf(long keyId) {
        return createdFor.get(keyId).orElseThrow().deviceNumber() == KeyRecords.GATEWAY_NUMBER
                ? Requester.GATEWAY
                : requesters.get(keyId).orElse(Requester.LINK);
    }

    @Override
    public void noteAskedOverMqtt(long keyId) {
        requesters.put(keyId, Requester.MQTT);
    }

    void forgetLink(long deviceNumber) {
        runs.removeKeys(run -> run.deviceNumber() == deviceNumber);
    }

    void forgetKey(long keyId) {
        opened.removeKeys(use -> use.keyId() == keyId);
        newestOpened.removeKeys(
                stream -> newestOpened.get(stream).orElseThrow().position().keyId() == keyId);
        retainedCounters.removeKeys(use -> use.keyId() == keyId);
        seals.removeKeys(topic -> seals.get(topic).orElseThrow().lastKeyId() == keyId);
        requesters.remove(keyId);
    }
}
