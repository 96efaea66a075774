package org.ubipri.prisec.client.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Store;

/** A store in memory that can lose the slots that it gave out last, as a database does that is restored from a backup. */
final class RestorableStore implements Store {
    private final Map<Long, List<Long>> slotOwners = new TreeMap<>();
    private final Store store;
    private long lastRestoredKeyId;

    RestorableStore() {
        store = Sabotage.overriding(
                new MemoryStore(),
                Map.of(
                        "slotOwners", (arguments, honest) -> List.copyOf(ownersOf(arguments[0])),
                        "addSlotOwner",
                                (arguments, honest) -> ownersOf(arguments[0]).add((Long) arguments[2]),
                        "lastRestoredKeyId", (arguments, honest) -> lastRestoredKeyId));
    }

    @Override
    public <T> T transact(Function<Transaction, T> work) {
        return store.transact(work);
    }

    /** Leaves the keys as the gateway's recovery does: marked as restored, and due to retire. */
    void restore(Random random, long now) {
        for (List<Long> owners : slotOwners.values()) {
            owners.subList(random.nextInt(owners.size() + 1), owners.size()).clear();
        }
        lastRestoredKeyId = store.transact(records -> {
            for (ChannelShape channel : ChannelShape.ALL) {
                for (Key key : records.activeKeysOn(channel.id())) {
                    records.updateKey(
                            key.with(Key.State.ACTIVE, Math.min(now, key.retiresAt()), Key.Cause.RESTORED), now);
                }
            }
            return records.nextKeyId() - 1;
        });
    }

    private List<Long> ownersOf(Object keyId) {
        return slotOwners.computeIfAbsent((Long) keyId, id -> new ArrayList<>());
    }
}
