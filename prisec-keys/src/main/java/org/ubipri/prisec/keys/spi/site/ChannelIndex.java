package org.ubipri.prisec.keys.spi.site;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * Finds channels by topic, by environment and by whom they admit, without a pass over all of them. Lists are in the order
 * of their ids, and later changes leave them as they are.
 */
public final class ChannelIndex {
    /** Stands for the entries of a role that has no list. No id is empty. */
    private static final String ANYONE = "";

    private final Map<String, Channel> byId = new HashMap<>();
    private final FilterTree<Channel> byTopic = new FilterTree<>();
    private final Buckets<String> byEnvironment = new Buckets<>();
    private final Buckets<String> byListEntry = new Buckets<>();
    private final Buckets<Condition> byCondition = new Buckets<>();

    /** One way to have a role on a channel: to go by that entry of its list, and to reach its least level. */
    private record Condition(Role role, String environment, AccessLevel leastLevel, String entry) {}

    public static ChannelIndex of(Collection<Channel> channels) {
        ChannelIndex index = new ChannelIndex();
        channels.forEach(index::put);
        return index;
    }

    /** In place of any channel with its id. */
    public void put(Channel channel) {
        remove(channel.id());
        byId.put(channel.id(), channel);
        byTopic.add(channel.topic().all().filter(), channel);
        byEnvironment.add(channel.environment(), channel);
        for (Condition condition : conditionsOf(channel)) {
            byCondition.add(condition, channel);
            byListEntry.add(condition.entry(), channel);
        }
    }

    public void remove(String id) {
        Channel channel = byId.remove(id);
        if (channel == null) {
            return;
        }
        byTopic.remove(channel.topic().all().filter(), channel);
        byEnvironment.remove(channel.environment(), channel);
        for (Condition condition : conditionsOf(channel)) {
            byCondition.remove(condition, channel);
            byListEntry.remove(condition.entry(), channel);
        }
    }

    /** Channels never overlap, so a topic has at most one. */
    public Optional<Channel> ofTopic(String topic) {
        return byTopic.overlapping(TopicFilter.split(topic)).stream()
                .filter(channel -> channel.topic().all().matches(topic))
                .findFirst();
    }

    /** Those that have a topic under the filter. */
    public List<Channel> overlapping(TopicFilter filter) {
        return inOrder(byTopic.overlapping(filter.segments()).stream()
                .filter(channel -> channel.topic().all().overlaps(filter)));
    }

    /** The first other channel that shares a topic with this one. */
    public Optional<Channel> inTheWayOf(Channel channel) {
        return byTopic.overlapping(channel.topic().all().filter().segments()).stream()
                .filter(channel::overlaps)
                .min(comparing(Channel::id));
    }

    public List<Channel> in(String environment) {
        return inOrder(byEnvironment.get(environment));
    }

    /** Those that have this entry among their readers or writers. */
    public List<Channel> listing(String entry) {
        return inOrder(byListEntry.get(entry));
    }

    public List<Channel> withRole(Role role, DeviceAccess device) {
        return inOrder(conditionsMetBy(role, device).stream().flatMap(byCondition::get));
    }

    /** Whether the device writes or reads any. */
    public boolean admits(DeviceAccess device) {
        return Stream.of(Role.values())
                .anyMatch(role -> !conditionsMetBy(role, device).isEmpty());
    }

    /** Whether {@code one} has the role on a channel where {@code other} lacks it. */
    public boolean givesMore(Role role, DeviceAccess one, DeviceAccess other) {
        Set<Condition> onlyOne = conditionsMetBy(role, one);
        onlyOne.removeAll(conditionsMetBy(role, other));
        return onlyOne.stream().flatMap(byCondition::get).anyMatch(channel -> !other.is(role, channel));
    }

    private static List<Condition> conditionsOf(Channel channel) {
        List<Condition> conditions = new ArrayList<>();
        for (Role role : Role.values()) {
            for (String entry : requireNonNullElse(channel.listed(role), Set.of(ANYONE))) {
                conditions.add(new Condition(role, channel.environment(), channel.leastLevel(role), entry));
            }
        }
        return conditions;
    }

    /** Only those that some channel has. It must agree with {@link DeviceAccess#is(Role, Channel)}. */
    private Set<Condition> conditionsMetBy(Role role, DeviceAccess device) {
        Set<Condition> met = new HashSet<>();
        if (!device.hasCredentials()) {
            return met;
        }
        List<String> entries = new ArrayList<>(device.listEntries());
        entries.add(ANYONE);
        for (String environment : device.presences().keySet()) {
            for (AccessLevel least : AccessLevel.values()) {
                if (device.levelIn(environment).isAtLeast(least)) {
                    entries.forEach(entry -> met.add(new Condition(role, environment, least, entry)));
                }
            }
        }
        met.removeIf(byCondition::lacks);
        return met;
    }

    private static List<Channel> inOrder(Stream<Channel> channels) {
        Map<String, Channel> byId = new TreeMap<>();
        channels.forEach(channel -> byId.put(channel.id(), channel));
        return new ArrayList<>(byId.values());
    }

    /** Any number of channels under each key. */
    private static final class Buckets<K> {
        private final Map<K, Map<String, Channel>> byKey = new HashMap<>();

        void add(K key, Channel channel) {
            byKey.computeIfAbsent(key, absent -> new HashMap<>()).put(channel.id(), channel);
        }

        void remove(K key, Channel channel) {
            byKey.computeIfPresent(key, (same, bucket) -> {
                bucket.remove(channel.id());
                return bucket.isEmpty() ? null : bucket;
            });
        }

        Stream<Channel> get(K key) {
            return byKey.getOrDefault(key, Map.of()).values().stream();
        }

        boolean lacks(K key) {
            return !byKey.containsKey(key);
        }
    }
}
