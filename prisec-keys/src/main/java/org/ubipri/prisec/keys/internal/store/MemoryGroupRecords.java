package org.ubipri.prisec.keys.internal.store;

import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.keys.spi.store.GroupRecords;

/** The groups of a {@link MemoryStore}. */
final class MemoryGroupRecords implements GroupRecords {
    private final MemoryTable<String, String> groups;
    private final MemoryTable<Membership, Membership> memberships;
    private final Function<String, List<String>> devicesOwnedBy;

    private record Membership(String group, String user) {}

    MemoryGroupRecords(Deque<Runnable> undo, Function<String, List<String>> devicesOwnedBy) {
        this.groups = new MemoryTable<>(undo);
        this.memberships = new MemoryTable<>(undo);
        this.devicesOwnedBy = devicesOwnedBy;
    }

    @Override
    public boolean exists(String group) {
        return groups.get(group).isPresent();
    }

    @Override
    public List<String> all() {
        return groups.where(any -> true, Comparator.naturalOrder());
    }

    @Override
    public List<String> membersOf(String group) {
        return sorted(
                memberships.keysWhere(it -> it.group().equals(group)).stream().map(Membership::user));
    }

    @Override
    public List<String> groupsOf(String user) {
        return sorted(
                memberships.keysWhere(it -> it.user().equals(user)).stream().map(Membership::group));
    }

    @Override
    public List<String> devicesOf(String group) {
        return sorted(membersOf(group).stream().map(devicesOwnedBy).flatMap(List::stream));
    }

    @Override
    public void add(String group) {
        groups.put(group, group);
    }

    @Override
    public void delete(String group) {
        groups.remove(group);
    }

    @Override
    public void addMember(String group, String user) {
        Membership membership = new Membership(group, user);
        memberships.put(membership, membership);
    }

    @Override
    public void removeMember(String group, String user) {
        memberships.remove(new Membership(group, user));
    }

    private static List<String> sorted(Stream<String> ids) {
        return ids.sorted().collect(Collectors.toList());
    }
}
