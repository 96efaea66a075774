package org.ubipri.prisec.gateway.recovery;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Hours;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;

/**
 * Repeats what the lost changes to groups took away. A group can both give access and block it, so where a user must
 * stay out of a group, its blocks become the user's own.
 */
final class LostMemberships {
    private static final Pattern DETAIL = Pattern.compile("user (?<user>\\S+) is (not )?in group (?<group>\\S+)");

    private final Site site;

    /** Whether the last change added the user. */
    private final Map<Membership, Boolean> wanted = new LinkedHashMap<>();

    private final Set<String> created = new LinkedHashSet<>();
    private final List<Membership> missing = new ArrayList<>();

    private record Membership(String user, String group) {}

    LostMemberships(List<ChangeLog.Entry> lost, Site site) {
        this.site = site;
        for (ChangeLog.Entry change : lost) {
            Matcher detail = DETAIL.matcher(change.detail());
            if (change.code().startsWith("MEMBER_") && detail.matches()) {
                wanted.put(
                        new Membership(requireNonNull(detail.group("user")), requireNonNull(detail.group("group"))),
                        change.code().equals("MEMBER_ADDED"));
            } else if (change.code().equals("GROUP_CREATED")) {
                created.add(change.detail());
            } else if (change.code().equals("GROUP_DELETED")) {
                created.remove(change.detail());
            }
        }
    }

    /** Comes before the levels are lowered. A lost group is made again without its users, to take its blocks. */
    List<String> removeAgain() {
        created.stream()
                .filter(id -> !site.records().groups().exists(id))
                .forEach(id -> site.groups().put(new Group(id, Set.of())));
        List<String> done = new ArrayList<>();
        wanted.forEach((membership, added) -> {
            boolean isMember =
                    site.records().groups().groupsOf(membership.user()).contains(membership.group());
            if (added && !isMember) {
                missing.add(membership);
            } else if (!added && isMember && !onlyBlocks(membership.group())) {
                site.groups().removeMember(membership.group(), membership.user());
                missing.add(membership);
                done.add("the place of user " + membership.user() + " in group " + membership.group());
            }
        });
        return done;
    }

    /** The blocks that a user or device would fall back on there, if the user were in the groups that it is missing from. */
    List<Presence> missingBlocks(String environment, Subject subject) {
        Optional<String> user = switch (subject.kind()) {
            case GROUP -> Optional.empty();
            case USER -> Optional.of(subject.id());
            case DEVICE -> site.device(subject.id()).map(Device::owner);
        };
        return missing.stream()
                .filter(membership -> user.filter(membership.user()::equals).isPresent())
                .flatMap(membership -> blocksOf(membership.group()))
                .filter(block -> block.environment().equals(environment))
                .toList();
    }

    /** Comes after the levels are lowered. */
    List<String> blockAgain() {
        List<String> done = new ArrayList<>();
        for (Membership membership : missing) {
            blocksOf(membership.group())
                    .forEach(block ->
                            impose(block, Subject.user(membership.user())).ifPresent(done::add));
        }
        return done;
    }

    private Optional<String> impose(Presence block, Subject user) {
        Optional<Presence> own = site.presence(block.environment(), user);
        if (own.flatMap(Presence::standing).filter(level -> !level.hasHours()).isPresent()) {
            return Optional.empty();
        }
        Presence blocked = Presence.standing(
                block.environment(), user, AccessLevel.BLOCKED, own.isEmpty() ? block.hours() : Hours.ALWAYS);
        site.levels().put(blocked, null);
        return Optional.of("the level of " + user + " in " + block.environment() + ", down to " + blocked.levelInWords()
                + "; undo that once " + block.subject() + " has the right users");
    }

    private boolean onlyBlocks(String group) {
        return levelsOf(group).map(Presence::level).distinct().toList().equals(List.of(AccessLevel.BLOCKED))
                && site.channels().stream()
                        .noneMatch(channel -> channel.groups().contains(group));
    }

    private Stream<Presence> blocksOf(String group) {
        return levelsOf(group).filter(level -> level.level() == AccessLevel.BLOCKED);
    }

    private Stream<Presence> levelsOf(String group) {
        return site.groups().levelsOf(group).stream().flatMap(Presence::layers);
    }
}
