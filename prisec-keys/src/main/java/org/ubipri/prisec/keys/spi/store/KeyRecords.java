package org.ubipri.prisec.keys.spi.store;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.suite.Suite;

/** The keys, and who holds and may hold them. Lists of keys are in the order of their ids. */
public interface KeyRecords {
    /** The device number in the request of a key that the gateway creates for itself. No device has it. */
    long GATEWAY_NUMBER = 0;

    /** The id that the next key must have: from 1, and above that of every key ever added. */
    long nextKeyId();

    void addKey(Key key, KeySecrets secrets, RequestHeader createdFor);

    /** Saves its state, retirement time and cause. A revoked key's secrets are erased. */
    void updateKey(Key key, long leasesEndBy);

    /** The keys last updated with a {@code leasesEndBy} after {@code now}. */
    List<Key> keysChangedUnderLease(long now);

    /** With its secrets, its holders and its slots. */
    void deleteKey(long id);

    Optional<Key> key(long id);

    /** The ids between the stored keys below and above this id, which is itself left aside. */
    LinkReply.UnusedIds unusedIdsAround(long id);

    /** Of a key that exists and is not revoked. */
    KeySecrets secretsOf(Key key);

    boolean hasKeyCreatedFor(RequestHeader request);

    /** Up to {@code limit} keys, in any order, whose {@link Key#dueAt} has come. */
    List<Key> keysDue(long now, int limit);

    List<Key> unrevokedKeysOn(String channel);

    List<Key> unrevokedKeysOf(String writer);

    List<Key> unrevokedKeysOf(String writer, String channel);

    /** That of the newest of {@link #unrevokedKeysOf}, or 0. */
    int lastUsualBytes(String writer, String channel);

    List<Key> activeKeysOn(String channel);

    List<Key> activeKeysOf(String writer);

    /** What is left of {@link #activeKeysOf} without the newest {@code allowed}. */
    List<Key> excessKeysOf(String writer, int allowed);

    List<Key> activeKeysHeldBy(String reader);

    List<Key> activeKeysHeldBy(String reader, String channel);

    /** The run in which a reader was first given a key. */
    Optional<Long> holdingRun(long keyId, String reader);

    List<String> holdersOf(long keyId);

    /** For a reader that does not hold it yet. */
    void addHolder(long keyId, String reader, long run);

    /** The device numbers that have the key's slots, from slot 1 on. */
    List<Long> slotOwners(long keyId);

    /** For the next free slot. */
    void addSlotOwner(long keyId, int slot, long deviceNumber);

    /** Keys up to this id are from a restored database, which may not know of every slot that was given out. */
    long lastRestoredKeyId();

    Optional<Readership> readership(String channel, String device);

    void putReadership(Readership readership);

    void deleteReadership(String channel, String device);

    /** The devices that have a readership on the channel, in no order. */
    List<String> readersOf(String channel);

    /** The first key that every one of a channel's readers may have; 0 if it has none. */
    long firstKeyForAllReaders(String channel);

    /** The distinct sets of suites among a channel's readers, in no order. */
    Set<Set<Suite>> readerSuites(String channel);

    /** The distinct sets of suites among a channel's listeners, that of the earliest listener first. */
    List<Set<Suite>> listenerSuites(String channel);

    /** The earliest of a channel's listeners that has just these suites. */
    Optional<String> firstListenerWith(String channel, Set<Suite> suites);

    CountedListenerRecords countedListeners();

    /** How many of a channel's readers are listeners of each type. */
    Map<ListenerType, Integer> listenerTypes(String channel);
}
