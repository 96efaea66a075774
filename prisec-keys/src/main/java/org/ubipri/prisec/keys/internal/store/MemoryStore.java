package org.ubipri.prisec.keys.internal.store;

import static java.util.Comparator.comparing;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.store.CountedListenerRecords;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeySecrets;
import org.ubipri.prisec.keys.spi.store.ListenerType;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.ReportRecords;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.suite.Suite;

/** A store that lasts as long as its process, for a small site. It keeps no audit trail: watch the service for one. */
public final class MemoryStore implements Store {
    private final Records records = new Records();

    @Override
    public synchronized <T> T transact(Function<Transaction, T> work) {
        try {
            T result = work.apply(records);
            records.undo.clear();
            return result;
        } finally {
            while (!records.undo.isEmpty()) {
                records.undo.pop().run();
            }
        }
    }

    private record Holding(long keyId, String reader) {}

    private record ReadershipId(String channel, String device) {}

    private static final class Records extends MemorySiteRecords implements Transaction {
        private final MemoryTable<Long, Key> keys = new MemoryTable<>(undo);
        private final MemoryTable<Long, Long> leaseEnds = new MemoryTable<>(undo);
        private final MemoryTable<Long, KeySecrets> secrets = new MemoryTable<>(undo);
        private final MemoryTable<Long, RequestHeader> createdFor = new MemoryTable<>(undo);
        private final MemoryTable<RequestHeader, Long> keyIdsByRequest = new MemoryTable<>(undo);
        private final MemoryTable<Holding, Long> holdingRuns = new MemoryTable<>(undo);
        private final MemoryTable<ReadershipId, Readership> readerships = new MemoryTable<>(undo);
        private final MemoryCountedListeners countedListeners = new MemoryCountedListeners(undo);
        private final MemoryReportRecords reports = new MemoryReportRecords(undo);
        private final MemoryOscoreRecords oscore = new MemoryOscoreRecords(undo);
        private final MemoryReplayRecords replays = new MemoryReplayRecords(undo, createdFor);
        private final MemoryTable<Long, List<Long>> slotOwners = new MemoryTable<>(undo);
        private AgeClockState ageClock = new AgeClockState(0, 0);
        private long lastKeyId;
        private long savedTime;

        @Override
        public ReportRecords reports() {
            return reports;
        }

        @Override
        public OscoreRecords oscore() {
            return oscore;
        }

        @Override
        public ReplayRecords replays() {
            return replays;
        }

        @Override
        public void record(Event event) {
            // Watchers get every event, and a trail kept here would only grow.
        }

        @Override
        public long savedTime() {
            return savedTime;
        }

        @Override
        public void saveTime(long millis) {
            savedTime = millis;
        }

        @Override
        public AgeClockState ageClock() {
            return ageClock;
        }

        @Override
        public void saveAgeClock(AgeClockState state) {
            ageClock = state;
        }

        @Override
        public void deleteChannel(String id) {
            super.deleteChannel(id);
            countedListeners.forgetChannel(id);
            readerships.removeKeys(reader -> reader.channel().equals(id));
        }

        @Override
        public void deleteLink(LinkState link) {
            super.deleteLink(link);
            reports.forget(link.number());
            replays.forgetLink(link.number());
        }

        @Override
        public long nextKeyId() {
            return lastKeyId + 1;
        }

        @Override
        public void addKey(Key key, KeySecrets given, RequestHeader request) {
            lastKeyId = key.id();
            keys.put(key.id(), key);
            secrets.put(key.id(), given);
            createdFor.put(key.id(), request);
            keyIdsByRequest.put(request, key.id());
        }

        @Override
        public List<Key> keysChangedUnderLease(long now) {
            return keysWhere(key -> leaseEnds.get(key.id()).orElse(now) > now);
        }

        @Override
        public void updateKey(Key key, long leasesEndBy) {
            leaseEnds.put(key.id(), leasesEndBy);
            keys.put(key.id(), key);
            if (key.state() == Key.State.REVOKED) {
                secrets.remove(key.id());
            }
        }

        @Override
        public void deleteKey(long id) {
            keys.remove(id);
            leaseEnds.remove(id);
            secrets.remove(id);
            createdFor.get(id).ifPresent(keyIdsByRequest::remove);
            createdFor.remove(id);
            replays.forgetKey(id);
            slotOwners.remove(id);
            holdingRuns.removeKeys(holding -> holding.keyId() == id);
        }

        @Override
        public Optional<Key> key(long id) {
            return keys.get(id);
        }

        @Override
        public LinkReply.UnusedIds unusedIdsAround(long id) {
            List<Key> below = keysWhere(key -> key.id() < id);
            List<Key> above = keysWhere(key -> key.id() > id);
            return new LinkReply.UnusedIds(
                    below.isEmpty() ? 0 : below.get(below.size() - 1).id() + 1,
                    above.isEmpty() ? Long.MAX_VALUE : above.get(0).id() - 1);
        }

        @Override
        public KeySecrets secretsOf(Key key) {
            return secrets.get(key.id()).orElseThrow();
        }

        @Override
        public boolean hasKeyCreatedFor(RequestHeader request) {
            return keyIdsByRequest.get(request).isPresent();
        }

        @Override
        public List<Key> keysDue(long now, int limit) {
            List<Key> due = keysWhere(key -> key.dueAt() <= now);
            return due.subList(0, Math.min(limit, due.size()));
        }

        @Override
        public List<Key> unrevokedKeysOn(String channel) {
            return keysWhere(key -> key.state() != Key.State.REVOKED && isOn(channel, key));
        }

        @Override
        public List<Key> unrevokedKeysOf(String writer) {
            return keysWhere(
                    key -> key.state() != Key.State.REVOKED && key.writer().equals(writer));
        }

        @Override
        public List<Key> unrevokedKeysOf(String writer, String channel) {
            return keysWhere(
                    key -> key.state() != Key.State.REVOKED && key.writer().equals(writer) && isOn(channel, key));
        }

        @Override
        public int lastUsualBytes(String writer, String channel) {
            return unrevokedKeysOf(writer, channel).stream()
                    .map(Key::usualBytes)
                    .reduce(0, (older, newer) -> newer);
        }

        @Override
        public List<Key> activeKeysOn(String channel) {
            return keysWhere(key -> key.isActive() && isOn(channel, key));
        }

        @Override
        public List<Key> activeKeysOf(String writer) {
            return keysWhere(key -> key.isActive() && key.writer().equals(writer));
        }

        @Override
        public List<Key> excessKeysOf(String writer, int allowed) {
            List<Key> active = activeKeysOf(writer);
            return active.subList(0, Math.max(0, active.size() - allowed));
        }

        @Override
        public List<Key> activeKeysHeldBy(String reader) {
            return keysWhere(
                    key -> key.isActive() && holdingRun(key.id(), reader).isPresent());
        }

        @Override
        public List<Key> activeKeysHeldBy(String reader, String channel) {
            return keysWhere(key -> key.isActive()
                    && isOn(channel, key)
                    && holdingRun(key.id(), reader).isPresent());
        }

        @Override
        public Optional<Long> holdingRun(long keyId, String reader) {
            return holdingRuns.get(new Holding(keyId, reader));
        }

        @Override
        public List<String> holdersOf(long keyId) {
            return holdingRuns.keysWhere(holding -> holding.keyId() == keyId).stream()
                    .map(Holding::reader)
                    .sorted()
                    .collect(Collectors.toList());
        }

        @Override
        public void addHolder(long keyId, String reader, long run) {
            holdingRuns.put(new Holding(keyId, reader), run);
        }

        @Override
        public List<Long> slotOwners(long keyId) {
            return slotOwners.get(keyId).orElse(List.of());
        }

        @Override
        public void addSlotOwner(long keyId, int slot, long deviceNumber) {
            List<Long> owners = new ArrayList<>(slotOwners(keyId));
            owners.add(deviceNumber);
            slotOwners.put(keyId, owners);
        }

        @Override
        public long lastRestoredKeyId() {
            return 0;
        }

        @Override
        public Map<ListenerType, Integer> listenerTypes(String channel) {
            Map<ListenerType, Integer> counts = new HashMap<>();
            for (Readership reader :
                    readerships.where(each -> each.channel().equals(channel), comparing(Readership::device))) {
                if (reader.listenerType() != null) {
                    counts.merge(reader.listenerType(), 1, Integer::sum);
                }
            }
            return counts;
        }

        @Override
        public Optional<Readership> readership(String channel, String device) {
            return readerships.get(new ReadershipId(channel, device));
        }

        @Override
        public void putReadership(Readership readership) {
            readerships.put(new ReadershipId(readership.channel(), readership.device()), readership);
        }

        @Override
        public void deleteReadership(String channel, String device) {
            readerships.remove(new ReadershipId(channel, device));
        }

        @Override
        public long firstKeyForAllReaders(String channel) {
            List<Readership> readers =
                    readerships.where(reader -> reader.channel().equals(channel), comparing(Readership::firstKeyId));
            return readers.isEmpty() ? 0 : readers.get(readers.size() - 1).firstKeyId();
        }

        @Override
        public List<String> readersOf(String channel) {
            return readerships.where(reader -> reader.channel().equals(channel), comparing(Readership::device)).stream()
                    .map(Readership::device)
                    .collect(Collectors.toList());
        }

        @Override
        public Set<Set<Suite>> readerSuites(String channel) {
            return readerships.where(reader -> reader.channel().equals(channel), comparing(Readership::device)).stream()
                    .map(Readership::suites)
                    .collect(Collectors.toSet());
        }

        @Override
        public List<Set<Suite>> listenerSuites(String channel) {
            return listenersOf(channel).map(Readership::suites).distinct().collect(Collectors.toList());
        }

        @Override
        public Optional<String> firstListenerWith(String channel, Set<Suite> suites) {
            return listenersOf(channel)
                    .filter(listener -> listener.suites().equals(suites))
                    .map(Readership::device)
                    .findFirst();
        }

        @Override
        public CountedListenerRecords countedListeners() {
            return countedListeners;
        }

        private Stream<Readership> listenersOf(String channel) {
            return readerships
                    .where(
                            reader -> reader.isListening() && reader.channel().equals(channel),
                            comparing(Readership::listeningSince))
                    .stream();
        }

        private List<Key> keysWhere(Predicate<Key> wanted) {
            return keys.where(wanted, comparing(Key::id));
        }

        private static boolean isOn(String channel, Key key) {
            return key.channel().id().equals(channel);
        }
    }
}
