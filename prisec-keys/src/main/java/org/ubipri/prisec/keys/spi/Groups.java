package org.ubipri.prisec.keys.spi;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.Rekeying;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.keys.spi.store.GroupRecords;

/** Saves and deletes groups. The audit trail has each member who joins or leaves, since a whole list may not fit there. */
public final class Groups {
    private final KeyTransaction tx;
    private final GroupRecords records;
    private final Rekeying rekeying;
    private final Levels levels;
    private final Consumer<Channel> saveChannel;

    Groups(KeyTransaction tx, Rekeying rekeying, Levels levels, Consumer<Channel> saveChannel) {
        this.tx = tx;
        this.records = tx.records().groups();
        this.rekeying = rekeying;
        this.levels = levels;
        this.saveChannel = saveChannel;
    }

    public Optional<Group> find(String id) {
        return records.exists(id) ? Optional.of(new Group(id, new TreeSet<>(records.membersOf(id)))) : Optional.empty();
    }

    public Group require(String id) {
        return find(id).orElseThrow(() -> SiteException.notFound("group", id));
    }

    public List<Presence> levelsOf(String id) {
        return tx.records().presencesOf(Subject.group(id));
    }

    public Saved put(Group group) {
        Optional<Group> before = find(group.id());
        Saved saved = Saved.of(before, group);
        if (before.isEmpty()) {
            records.add(group.id());
            tx.audit("GROUP_CREATED", null, null, group.id());
        }
        Set<String> were = before.map(Group::users).orElse(Set.of());
        were.stream().filter(user -> !group.users().contains(user)).forEach(user -> remove(group.id(), user));
        group.users().stream().filter(user -> !were.contains(user)).forEach(user -> add(group.id(), user));
        rekeying.applyUnlessBatching();
        return saved;
    }

    /** With its levels and its places on channels' lists, so that a later group of that id inherits none. */
    public boolean delete(String id) {
        if (!records.exists(id)) {
            return false;
        }
        rekeying.batch(() -> {
            records.membersOf(id).forEach(user -> remove(id, user));
            levelsOf(id).forEach(levels::remove);
            for (Channel channel : tx.records().channelIndex().listing(Group.listEntry(id))) {
                saveChannel.accept(channel.without(Set.of(Group.listEntry(id))));
            }
        });
        records.delete(id);
        tx.audit("GROUP_DELETED", null, null, id);
        return true;
    }

    /** For one who is a member. */
    public void removeMember(String group, String user) {
        remove(group, user);
        rekeying.applyUnlessBatching();
    }

    /** A misspelt group would admit nobody, and nothing would say why. */
    void requireThoseListedBy(Channel channel) {
        for (String id : channel.groups()) {
            if (!records.exists(id)) {
                throw new InvalidInputException(
                        channel.lists(Role.WRITER, Group.listEntry(id)) ? "writers" : "readers",
                        "there is no group " + id + "; check its spelling, or create it first");
            }
        }
    }

    private void add(String group, String user) {
        tx.audit("MEMBER_ADDED", Subject.user(user), "user " + user + " is in group " + group);
        rekeying.beforeChanging(Subject.user(user));
        records.addMember(group, user);
    }

    private void remove(String group, String user) {
        tx.audit("MEMBER_REMOVED", Subject.user(user), "user " + user + " is not in group " + group);
        rekeying.beforeChanging(Subject.user(user));
        records.removeMember(group, user);
    }
}
