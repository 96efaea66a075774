package org.ubipri.prisec.gateway.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.BASIC;
import static org.ubipri.prisec.access.AccessLevel.BLOCKED;
import static org.ubipri.prisec.access.AccessLevel.GUEST;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
    private static final Duration TIMED = Duration.ofDays(3);
    private static final Instant TOMORROW =
            Instant.now().truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(1));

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
        List<ChangeLog.Entry> lost = changesOf(siteWithAnaOnStaff(), site -> {
            site.groups().put(new Group("suspended", Set.of("ana")));
            level(site, Subject.group("suspended"), BLOCKED, "");
        });

        assertThat(recover(siteWithAnaOnStaff(), lost))
                .contains(
                        "the level of user ana in hall, down to BLOCKED; undo that once group suspended has the right users");
    }

    @Test
    void aTimedDemotionBelowAGroupsLevelIsRepeated() {
        List<ChangeLog.Entry> lost =
                changesOf(siteWithAnaOnStaff(), site -> site.levels().put("hall", ANA, GUEST, 600L));

        assertThat(recover(siteWithAnaOnStaff(), lost)).containsExactly("the level of user ana in hall, down to GUEST");
    }

    @Test
    void aRemovalFromAGroupWithNoLevelYetIsRepeated() {
        Consumer<Site> before = site -> site.groups().put(new Group("staff", Set.of("ana")));
        List<ChangeLog.Entry> lost =
                changesOf(siteWith(before), site -> site.groups().put(new Group("staff", Set.of())));

        assertThat(recover(siteWith(before), lost)).containsExactly("the place of user ana in group staff");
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
        // The last two have a device's level over a lost block, and over a group's timed level.
        for (int seed : IntStream.concat(IntStream.range(0, 600), IntStream.of(1850, 5776))
                .toArray()) {
            long own = seed;
            Consumer<Site> before = site -> changeAtRandom(site, new Random(own), 8);
            KeyService later = siteWith(before);
            List<ChangeLog.Entry> lost = changesOf(later, site -> changeAtRandom(site, new Random(-own - 1), 3));
            KeyService recovered = siteWith(before);
            List<AccessLevel> old = levelsByHour(recovered);

            recover(recovered, lost);

            List<AccessLevel> now = levelsByHour(recovered);
            List<AccessLevel> wanted = levelsByHour(later);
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
            Subject subject = List.of(STAFF, Subject.group("night"), ANA, Subject.device("phone"))
                    .get(random.nextInt(4));
            switch (random.nextInt(5)) {
                case 0 -> site.levels().delete("hall", subject);
                case 1, 2 ->
                    site.groups()
                            .put(new Group(
                                    groups.get(random.nextInt(2)), random.nextInt(3) == 0 ? Set.of() : Set.of("ana")));
                default -> {
                    AccessLevel level = AccessLevel.values()[random.nextInt(4)];
                    String hours = List.of("", "08:00-18:00", "10:00-12:00", "16:00-02:00")
                            .get(random.nextInt(4));
                    Long ttl = random.nextInt(3) == 0 ? TIMED.toSeconds() : null;
                    site.levels().put(Presence.standing("hall", subject, level, Hours.parse(hours)), ttl);
                }
            }
        }
    }

    /** Through one day before the timed levels end, and one after. */
    private static List<AccessLevel> levelsByHour(KeyService service) {
        return service.administer(
                "test",
                site -> Stream.of(TOMORROW, TOMORROW.plus(TIMED))
                        .flatMap(day -> IntStream.range(0, 24).mapToObj(hour -> day.plusSeconds(3600L * hour)))
                        .map(time -> site.outlook().rightsAt(time))
                        .map(rights -> rights.accessOf("phone").orElseThrow().levelIn("hall"))
                        .toList());
    }

    private static KeyService siteWithAnaOnStaff() {
        return siteWith(site -> {
            site.groups().put(new Group("staff", Set.of("ana")));
            level(site, STAFF, BASIC, "");
        });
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
                        new Commit(1, 1), TOMORROW, event.code(), event.device(), event.channel(), event.detail()))
                .toList();
    }

    private static List<String> recover(KeyService service, List<ChangeLog.Entry> lost) {
        return service.administer(
                        "test",
                        site -> new Recovery(0, List.of(), List.of(), List.of()).repeating(lost, TOMORROW, site))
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
