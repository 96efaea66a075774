package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.ADMIN;
import static org.ubipri.prisec.access.AccessLevel.BASIC;
import static org.ubipri.prisec.access.AccessLevel.BLOCKED;
import static org.ubipri.prisec.access.AccessLevel.GUEST;

import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Hours;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Event;

/** Groups and hours, as running clients meet them. */
class KeysFollowHoursTest {
    private static final String READING = "events/sensor";
    private static final String OFFICE_HOURS = "mon tue 08:00-18:00";
    private static final Subject STAFF = Subject.group("staff");
    private static final Subject ANA = Subject.user("ana");
    private static final Subject PHONE = Subject.device("phone");

    private final Simulation home = new Simulation();
    private Peer sensor;
    private Peer phone;

    @BeforeEach
    void aMondayMorning() {
        home.now = Instant.parse("2027-01-04T09:00:00Z").toEpochMilli();
        home.channel("events", "events/{writer}", "events", "");
        home.channel("commands", "commands/{reader}", "commands", "");
        sensor = home.enter("sensor", BASIC);
        home.device("phone", "{'profile': 'redmi-note-3', 'owner': 'ana'}");
        home.issueCredentials("phone");
        group("staff", "ana");
        level(STAFF, BASIC, OFFICE_HOURS);
        phone = home.start("phone").listening("events/#");
    }

    @Test
    void aReaderLosesItsKeysWhenItsHoursEndAndGetsNewOnesWhenTheyBegin() {
        passTo("2027-01-04T17:59:58Z");
        sensor.send(READING, "in time");
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).isEmpty();

        passTo("2027-01-04T18:00:00Z");
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("READER_LEFT");
        sensor.send(READING, "at night");
        Simulation.Sent atNight = home.last();
        passTo("2027-01-05T08:00:00Z");
        home.inject(atNight);
        sensor.send(READING, "next day");

        assertThat(phone.texts()).containsExactly("in time", "next day");
        assertThat(home.events)
                .filteredOn(event -> event.code().startsWith("HOURS_"))
                .extracting(Event::detail)
                .containsExactly("group staff has no level in home", "group staff is BASIC in home");
    }

    @Test
    void aCommandThatIsHeldBackUntilAfterHoursIsRefused() {
        Peer lock = home.enter("lock", BASIC).listening("commands/lock");
        passTo("2027-01-04T17:59:58Z");
        home.losesMessage = () -> true;
        phone.send("commands/lock", "open");
        home.losesMessage = () -> false;

        passTo("2027-01-04T18:00:00Z");
        home.inject(home.last());

        assertThat(lock.reasons()).containsExactly(Reason.REVOKED);
        assertThat(phone.send("commands/lock", "open")).isEqualTo(Reason.DENIED);
    }

    @Test
    void requestsAreJudgedByTheNewHoursBeforeAnySweep() {
        home.now = Instant.parse("2027-01-04T18:00:00Z").toEpochMilli();
        assertThat(levelOfPhone()).isEqualTo(BLOCKED);
        home.pass(1000);

        home.now = Instant.parse("2027-01-05T08:00:00Z").toEpochMilli();
        home.sweeps = false;
        phone = home.restart(phone).listening("events/#");
        sensor.send(READING, "first thing");

        assertThat(phone.texts()).containsExactly("first thing");
    }

    @Test
    void hoursThatEndedWhileTheGatewayWasDownEndAtItsStart() {
        sensor.send(READING, "in time");
        home.now = Instant.parse("2027-01-04T20:00:00Z").toEpochMilli();

        home.restartGateway();
        home.pass(1000);

        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("READER_LEFT");
    }

    @Test
    void oneShiftThatFollowsAnotherInterruptsNothing() {
        group("evening", "ana");
        level(Subject.group("evening"), BASIC, "18:00-22:00");
        sensor.send(READING, "day");
        phone.send("events/phone", "day");

        passTo("2027-01-04T18:00:00Z");

        assertThat(home.eventCodes(Event.Type.RETIREMENT)).isEmpty();
        assertThat(home.eventCodes(Event.Type.REVOCATION)).isEmpty();
    }

    @Test
    void hoursFollowAWallClockThatIsSetBackButNotByASmallCorrection() {
        passTo("2027-01-04T18:00:01Z");
        home.wallClockError = -5000;
        home.pass(1000);
        assertThat(levelOfPhone()).isEqualTo(BLOCKED);

        home.wallClockError = -3_600_000;
        home.pass(1000);
        sensor.send(READING, "it is five o'clock");
        passTo("2027-01-04T19:00:00Z");
        sensor.send(READING, "it is six");

        assertThat(phone.texts()).containsExactly("it is five o'clock");
    }

    @Test
    void aHolidayOrAnotherTimeZoneTakesEffectAtOnceAndABareTypeKeepsThem() {
        sensor.send(READING, "before");
        environment("'holidays': ['2027-01-04']");
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("READER_LEFT");

        environment("'holidays': [], 'timeZone': 'America/New_York'");
        home.change(site -> site.putEnvironment(new Environment("home", EnvironmentType.PUBLIC)));
        sensor.send(READING, "at four");
        passTo("2027-01-04T13:00:00Z");
        sensor.send(READING, "at eight");

        assertThat(phone.texts()).containsExactly("before", "at eight");
    }

    @Test
    void theDeviceComesFirstThenItsOwnerThenABlockThenTheHighestGroup() {
        group("managers", "ana");
        level(Subject.group("managers"), ADMIN, "");
        assertThat(levelOfPhone()).isEqualTo(ADMIN);
        group("suspended", "ana");
        level(Subject.group("suspended"), BLOCKED, "09:00-10:00");
        assertThat(levelOfPhone()).isEqualTo(BLOCKED);
        level(ANA, GUEST, "09:00-11:00");
        assertThat(levelOfPhone()).isEqualTo(GUEST);
        level(PHONE, BASIC, "09:00-10:00");
        assertThat(levelOfPhone()).isEqualTo(BASIC);

        passTo("2027-01-04T10:00:00Z");
        assertThat(levelOfPhone()).isEqualTo(GUEST);
        passTo("2027-01-04T11:00:00Z");
        assertThat(levelOfPhone()).isEqualTo(ADMIN);
    }

    @Test
    void outsideATimedLevelsHoursTheStandingOneCounts() {
        level(ANA, GUEST, "00:00-20:00");
        home.change(
                site -> site.levels().put(Presence.standing("home", ANA, ADMIN, Hours.parse("09:00-10:00")), 86_400L));
        assertThat(levelOfPhone()).isEqualTo(ADMIN);

        passTo("2027-01-04T10:00:00Z");
        assertThat(levelOfPhone()).isEqualTo(GUEST);
        passTo("2027-01-04T20:00:00Z");
        assertThat(levelOfPhone()).isEqualTo(BLOCKED);
        passTo("2027-01-05T09:30:00Z");
        assertThat(levelOfPhone()).isEqualTo(GUEST);
    }

    @Test
    void aListAdmitsAGroupsUsersAndALaterGroupOfThatIdInheritsNothing() {
        level(ANA, BASIC, "");
        home.channel("events", "events/{writer}", "events", "'readers': ['Group: staff']");
        sensor.send(READING, "member");
        group("staff");
        sensor.send(READING, "left");
        group("staff", "ana");
        sensor.send(READING, "back");
        home.change(site -> site.groups().delete("staff"));
        group("staff", "ana");
        sensor.send(READING, "another group");

        assertThat(phone.texts()).containsExactly("member", "back");
    }

    @Test
    void aUserWhoIsRemovedBeforeTheSweepStillLosesItsKeys() {
        sensor.send(READING, "in time");
        phone.send("events/phone", "in time");
        home.sweeps = false;
        passTo("2027-01-04T18:00:00Z");

        group("staff");

        assertThat(home.eventCodes(Event.Type.RETIREMENT)).contains("READER_LEFT");
        assertThat(home.eventCodes(Event.Type.REVOCATION)).containsExactly("WRITER_LEFT");
    }

    /** Changes and requests come while the sweep lags by any amount. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void afterASweepKeysAndReadershipsMatchTheRights(int seed) {
        Random random = new Random(seed);
        home.sweeps = false;
        group("evening");
        for (int step = 0; step < 250; step++) {
            randomStep(random);
            if (random.nextInt(5) == 0) {
                home.service.sweep();
                home.change(KeysFollowHoursTest::assertKeysMatchRights);
            }
        }

        assertThat(phone.texts()).isNotEmpty();
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).contains("READER_LEFT");
    }

    private void randomStep(Random random) {
        Subject subject = List.of(STAFF, Subject.group("evening"), ANA, PHONE).get(random.nextInt(4));
        switch (random.nextInt(12)) {
            case 0 ->
                level(
                        subject,
                        random.nextInt(4) == 0 ? BLOCKED : BASIC,
                        List.of("06:00-18:00", "12:00-02:00").get(random.nextInt(2)));
            case 1 -> home.change(site -> site.levels().delete("home", subject));
            case 2 -> group(random.nextBoolean() ? "staff" : "evening", random.nextInt(3) == 0 ? "bo" : "ana");
            case 3 ->
                home.channel(
                        "events",
                        "events/{writer}",
                        "events",
                        random.nextBoolean() ? "" : "'readers': ['group:staff']");
            case 4 -> environment("'timeZone': '" + (random.nextBoolean() ? "Asia/Tokyo" : "UTC") + "'");
            case 5 ->
                home.device(
                        "phone",
                        "{'profile': 'redmi-note-3', 'owner': '" + (random.nextInt(3) == 0 ? "bo" : "ana") + "'}");
            case 6, 7 -> sensor.send(READING, "reading");
            case 8 -> phone.send("events/phone", "reading");
            default -> home.pass(random.nextInt(1, 8) * 3_600_000L);
        }
    }

    private static void assertKeysMatchRights(Site site) {
        DeviceAccess device = site.rights().accessOf("phone").orElseThrow();
        for (Channel channel : site.channels()) {
            boolean reads = device.is(Role.READER, channel);
            assertThat(site.records().readership(channel.id(), "phone").isPresent())
                    .isEqualTo(reads);
            assertThat(reads
                            || site.records()
                                    .activeKeysHeldBy("phone", channel.id())
                                    .isEmpty())
                    .isTrue();
            assertThat(device.is(Role.WRITER, channel)
                            || site.records()
                                    .unrevokedKeysOf("phone", channel.id())
                                    .isEmpty())
                    .isTrue();
        }
    }

    private AccessLevel levelOfPhone() {
        return home.service.administer(
                "test", site -> site.explain("phone", READING).level());
    }

    private void passTo(String time) {
        home.pass(Instant.parse(time).toEpochMilli() - home.now);
    }

    private void group(String id, String... users) {
        home.change(site -> site.groups().put(new Group(id, Set.of(users))));
    }

    private void level(Subject subject, AccessLevel level, String hours) {
        home.change(site -> site.levels().put(Presence.standing("home", subject, level, Hours.parse(hours)), null));
    }

    private void environment(String fields) {
        home.change(site ->
                site.putEnvironment(Environment.read("home", Simulation.json("{'type': 'private', " + fields + "}"))));
    }
}
