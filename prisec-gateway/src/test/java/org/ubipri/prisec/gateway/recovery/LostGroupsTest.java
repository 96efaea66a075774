package org.ubipri.prisec.gateway.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.BASIC;
import static org.ubipri.prisec.access.AccessLevel.BLOCKED;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.gateway.storage.rollback.Commit;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Hours;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.text.Fields;

/** The changes are made and undone, and then repeated from what the trail said of them. */
class LostGroupsTest {
    private static final Subject STAFF = Subject.group("staff");
    private static final Subject ANA = Subject.user("ana");
    private static final Instant MONDAY = Instant.parse("2027-01-04T00:00:00Z");

    @Test
    void narrowedHoursAndARemovalAreRepeatedExactlyAndWiderHoursAreNot() {
        Consumer<Site> before = site -> {
            site.groups().put(new Group("staff", Set.of("ana", "bo")));
            level(site, STAFF, BASIC, "08:00-18:00");
            level(site, Subject.user("cy"), BASIC, "08:00-18:00");
        };
        List<ChangeLog.Entry> lost = changesOf(siteWith(before), site -> {
            site.groups().put(new Group("staff", Set.of("ana", "dee")));
            level(site, STAFF, BASIC, "mon 08:00-12:00");
            level(site, Subject.user("cy"), BASIC, "06:00-20:00");
        });

        assertThat(recover(siteWith(before), lost))
                .containsExactly(
                        "the place of user bo in group staff",
                        "the level of group staff in hall, down to BASIC during mon 08:00-12:00");
    }

    @Test
    void aLostSuspensionStillBlocks() {
        Consumer<Site> before = site -> {
            site.groups().put(new Group("staff", Set.of("ana")));
            level(site, STAFF, BASIC, "");
        };
        List<ChangeLog.Entry> lost = changesOf(siteWith(before), site -> {
            site.groups().put(new Group("suspended", Set.of("ana")));
            level(site, Subject.group("suspended"), BLOCKED, "");
        });

        assertThat(recover(siteWith(before), lost))
                .contains("the level of user ana in hall, down to BLOCKED as in group suspended");
    }

    @Test
    void aChannelThatWasKeptForALostGroupAdmitsOnlyTheOthersOnItsList() {
        Consumer<Site> before = site -> site.putChannel(door(""));
        List<ChangeLog.Entry> lost = changesOf(siteWith(before), site -> {
            site.groups().put(new Group("staff", Set.of("ana")));
            site.putChannel(door(", 'readers': ['group:staff', 'bo'], 'writers': ['group:staff']"));
        });
        KeyService recovered = siteWith(before);

        recover(recovered, lost);

        Channel door = recovered.administer("test", site -> site.requireChannel("door"));
        assertThat(door.readers()).containsExactly("bo");
        assertThat(door.writers()).isEmpty();
    }

    @Test
    void atNoHourIsAUserHigherThanInTheOldStateOrInTheLostOne() {
        for (int seed = 0; seed < 400; seed++) {
            long own = seed;
            Consumer<Site> before = site -> changeAtRandom(site, new Random(own), 8);
            KeyService later = siteWith(before);
            List<ChangeLog.Entry> lost = changesOf(later, site -> changeAtRandom(site, new Random(-own - 1), 3));
            KeyService recovered = siteWith(before);
            List<AccessLevel> old = levelsThroughADay(recovered);

            recover(recovered, lost);

            List<AccessLevel> now = levelsThroughADay(recovered);
            List<AccessLevel> wanted = levelsThroughADay(later);
            for (int hour = 0; hour < now.size(); hour++) {
                assertThat(now.get(hour))
                        .as(
                                "seed %d, hour %d, after %s",
                                seed,
                                hour,
                                lost.stream().map(ChangeLog.Entry::detail).toList())
                        .isLessThanOrEqualTo(old.get(hour))
                        .isLessThanOrEqualTo(wanted.get(hour));
            }
        }
    }

    private static void changeAtRandom(Site site, Random random, int changes) {
        List<String> groups = List.of("staff", "night");
        groups.stream()
                .filter(id -> site.groups().find(id).isEmpty())
                .forEach(id -> site.groups().put(new Group(id, Set.of())));
        for (int i = 0; i < changes; i++) {
            Subject subject = List.of(STAFF, Subject.group("night"), ANA).get(random.nextInt(3));
            switch (random.nextInt(5)) {
                case 0 -> site.levels().delete("hall", subject);
                case 1, 2 ->
                    site.groups()
                            .put(new Group(
                                    groups.get(random.nextInt(2)), random.nextInt(3) == 0 ? Set.of() : Set.of("ana")));
                default ->
                    level(
                            site,
                            subject,
                            AccessLevel.values()[random.nextInt(4)],
                            List.of("", "08:00-18:00", "10:00-12:00", "16:00-02:00")
                                    .get(random.nextInt(4)));
            }
        }
    }

    private static List<AccessLevel> levelsThroughADay(KeyService service) {
        return service.administer(
                "test",
                site -> IntStream.range(0, 24)
                        .mapToObj(hour -> site.outlook().rightsAt(MONDAY.plusSeconds(3600L * hour)))
                        .map(rights -> rights.accessOf("phone").orElseThrow().levelIn("hall"))
                        .toList());
    }

    private static KeyService siteWith(Consumer<Site> changes) {
        KeyService service = new KeyService(new MemoryStore());
        changesOf(service, site -> {
            site.putEnvironment(new Environment("hall", EnvironmentType.PRIVATE));
            site.putDevice(new Device("phone", DeviceProfile.builtIn("esp32"), "ana", null, null));
            changes.accept(site);
        });
        return service;
    }

    private static List<ChangeLog.Entry> changesOf(KeyService service, Consumer<Site> changes) {
        List<Event> events = new ArrayList<>();
        service.watch(new LinkService.Watcher() {
            @Override
            public void happened(Event event) {
                events.add(event);
            }
        });
        service.administer("test", site -> {
            changes.accept(site);
            return true;
        });
        return events.stream()
                .map(event -> new ChangeLog.Entry(
                        new Commit(1, 1), MONDAY, event.code(), event.device(), event.channel(), event.detail()))
                .toList();
    }

    private static List<String> recover(KeyService service, List<ChangeLog.Entry> lost) {
        return service.administer(
                        "test", site -> new Recovery(0, List.of(), List.of(), List.of()).repeating(lost, MONDAY, site))
                .revokedAgain();
    }

    private static Channel door(String lists) {
        String fields = "'environment': 'hall', 'topic': 'door', 'kind': 'state', 'read': 'GUEST', 'write': 'GUEST'";
        return Channel.read("door", Fields.parse(("{" + fields + lists + "}").replace('\'', '"')));
    }

    private static void level(Site site, Subject subject, AccessLevel level, String hours) {
        site.levels().put(Presence.standing("hall", subject, level, Hours.parse(hours)), null);
    }
}
