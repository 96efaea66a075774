package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.ubipri.prisec.keys.spi.link.LinkService.Watcher;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeyRecords;
import org.ubipri.prisec.keys.spi.store.Orphans;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.Hint;
import org.ubipri.prisec.spi.protocol.LinkRequest;

/** What a transaction has to tell watchers and replicas, held back until it is committed. */
public final class PendingNotices {
    /** Few enough for an MQTT client with a 128-byte buffer. */
    private static final int KEYS_PER_HINT = 8;

    private final List<Event> events = new ArrayList<>();
    private final Map<String, Set<Long>> hintedKeys = new LinkedHashMap<>();
    private final Set<String> changedRights = new LinkedHashSet<>();
    private final Set<String> loggedOut = new LinkedHashSet<>();
    private final List<Map.Entry<String, byte[]>> rotations = new ArrayList<>();
    private final List<Orphans> orphans = new ArrayList<>();
    private final List<Runnable> afterCommit = new ArrayList<>();
    private final List<Runnable> beforeRepeat = new ArrayList<>();
    private final Map<String, Integer> batteriesOfSeen = new LinkedHashMap<>();
    private boolean eventful;

    void happened(Event event) {
        events.add(event);
        eventful = true;
    }

    void happenedUnwritten(Event event) {
        events.add(event);
    }

    /** The key's writer and its holders are to ask about it again. */
    public void hintUsersOf(Key key, KeyRecords records) {
        hint(key.writer(), key.id());
        records.holdersOf(key.id()).forEach(holder -> hint(holder, key.id()));
    }

    private void hint(String device, long keyId) {
        hintedKeys.computeIfAbsent(device, any -> new LinkedHashSet<>()).add(keyId);
    }

    public void rightsChanged(String device) {
        changedRights.add(device);
    }

    /** Not for a request that is known to be a replay, which would make a dead device look alive. */
    public void seen(String device, int batteryPercent) {
        batteriesOfSeen.merge(
                device, batteryPercent, (earlier, later) -> LinkRequest.isBatteryKnown(later) ? later : earlier);
    }

    public void seen(String device) {
        seen(device, LinkRequest.UNKNOWN_BATTERY);
    }

    public void loggedOut(String device) {
        loggedOut.add(device);
    }

    public void rotated(String device, byte[] oldPasswordHash) {
        rotations.add(Map.entry(device, oldPasswordHash));
    }

    public void deleted(Orphans left) {
        orphans.add(left);
    }

    /** For filling a cache, which must never hold what is rolled back. */
    public void afterCommit(Runnable action) {
        afterCommit.add(action);
    }

    void committed() {
        afterCommit.forEach(Runnable::run);
    }

    /** For undoing an effect outside the store, if the store runs the transaction again. */
    void beforeRepeat(Runnable undo) {
        beforeRepeat.add(undo);
    }

    void repeating() {
        beforeRepeat.forEach(Runnable::run);
    }

    public long count(Event.Type type) {
        return events.stream().filter(event -> event.type() == type).count();
    }

    boolean isEventful() {
        return eventful;
    }

    Set<String> changedRights() {
        return changedRights;
    }

    void tellReplica(Store.Replica replica) {
        rotations.forEach(rotation -> replica.rotated(rotation.getKey(), rotation.getValue()));
        tellHints(replica::hint);
        loggedOut.forEach(replica::loggedOut);
    }

    void tell(Watcher watcher) {
        tellReplica(watcher);
        events.forEach(watcher::happened);
        batteriesOfSeen.forEach(watcher::seen);
    }

    void tellDeletions(Watcher watcher) {
        if (!orphans.isEmpty()) {
            watcher.deleted((topic, writer) -> orphans.stream().anyMatch(left -> left.include(topic, writer)));
        }
    }

    public void tellHints(BiConsumer<String, byte[]> hints) {
        for (Map.Entry<String, Set<Long>> hinted : hintedKeys.entrySet()) {
            List<Long> keyIds = new ArrayList<>(hinted.getValue());
            for (int from = 0; from < keyIds.size(); from += KEYS_PER_HINT) {
                Hint hint = new Hint(keyIds.subList(from, Math.min(from + KEYS_PER_HINT, keyIds.size())));
                hints.accept(hinted.getKey(), hint.encode());
            }
        }
        changedRights.forEach(device -> hints.accept(device, Hint.RIGHTS_CHANGED.encode()));
    }
}
