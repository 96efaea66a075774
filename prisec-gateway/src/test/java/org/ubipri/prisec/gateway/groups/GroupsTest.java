package org.ubipri.prisec.gateway.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.TestGateway;

class GroupsTest extends OnGateway {
    private static final String SITE = """
            name: office
            groups:
              staff: [ana, bo]
              cleaners: {users: [cy]}
            environments:
              office:
                type: restricted
                timeZone: Europe/Lisbon
                holidays: [2037-01-06]
                groups:
                  staff:
                    level: basic
                    during:
                      - {days: [mon, tue, wed, thu, fri], from: 08:00, to: 18:00}
                  cleaners:
                    level: guest
                    during: [{days: [sat, holiday], from: 22:00, to: 06:00}]
                devices: {door: basic}
            devices:
              door: {profile: esp32}
              ana-phone: {profile: esp32, owner: ana}
              cy-phone: {profile: esp32, owner: cy}
            channels:
              doors: {environment: office, topic: office/door, kind: state, write: basic, read: guest,
                      readers: [group:staff, group:cleaners]}
            """;

    @BeforeEach
    void anOffice() {
        post("site?credentials=true&prune=true", SITE);
    }

    @Test
    void anExportReadsBackUnchangedAlsoAsYamlAndAfterARestart() {
        Answer export = get("site");
        gateway.restart();

        assertThat(get("site").body()).isEqualTo(export.body());
        assertThat(export.at("groups.staff.users")).isEqualTo(List.of("ana", "bo"));
        assertThat(export.text("environments.office.groups.cleaners.during.0.to"))
                .isEqualTo("06:00");
        for (String file : List.of(export.body(), Documents.toYaml(export.json()))) {
            assertThat(call("POST", "site", file, adminToken()).at("changes")).isEqualTo(List.of());
        }
    }

    @Test
    void anExportUndoesALaterTimeZoneAndHoliday() {
        put("environments/yard", "{'type': 'public'}");
        put("environments/yard/users/ana", "{'level': 'guest', 'during': [{'from': '09:00', 'to': '10:00'}]}");
        String export = get("site").body();
        Answer again = call("POST", "site", export, adminToken());
        assertThat(again.at("changes")).isEqualTo(List.of());
        assertThat(again.at("warnings")).isEqualTo(List.of());

        put("environments/yard", "{'type': 'public', 'timeZone': 'Asia/Tokyo', 'holidays': ['2037-01-06']}");
        call("POST", "site", export, adminToken()).expect(200);

        assertThat(get("environments/yard").text("timeZone")).isEqualTo("UTC");
        assertThat(get("environments/yard").at("holidays")).isEqualTo(List.of());
        delete("environments/yard");
    }

    @Test
    void aDeviceOrAGroupThatIsNamedAsAUserGetsAWarning() {
        String slips = SITE.replace("[cy]", "[cy-phone]").replace("group:staff", "staff");

        assertThat(post("site?dryRun=true", slips).at("warnings"))
                .isEqualTo(List.of(
                        "cy-phone is a device, but is named as a user; name its owner instead",
                        "staff is a group, but is named as a user; a channel's lists name it as group:staff"));
    }

    @Test
    void aGroupsBlockIsMendedByLeavingTheGroup() {
        put("groups/suspended", "{'users': ['ana']}");
        put("environments/office/groups/suspended", "{'level': 'blocked'}");

        assertThat(get("devices/ana-phone/access?topic=office/door").text("readObstacle.mend"))
                .isEqualTo("take user ana out of group suspended");
        delete("groups/suspended");
    }

    @Test
    void saysWhoCanReadAtAnotherTime() {
        assertThat(readersAt("2037-01-04T03:00")).containsExactly("cy-phone");
        assertThat(readersAt("2037-01-05T08:00")).containsExactly("ana-phone");
        assertThat(readersAt("2037-01-06T09:00")).isEmpty();
        assertThat(readersAt("2037-07-06T07:30")).isEmpty();
        assertThat(readersAt("2037-07-06T07:30Z")).containsExactly("ana-phone");
    }

    @Test
    void saysWhyNotAtAnotherTime() {
        String why = "devices/ana-phone/access?topic=office/door&at=";

        assertThat(get(why + "2037-01-05T09:00").text("levelSource.id")).isEqualTo("staff");
        assertThat(get(why + "2037-01-05T19:00").text("readObstacle.problem"))
                .contains("group staff is BASIC there only during mon tue wed thu fri 08:00-18:00 (Europe/Lisbon");
        call("GET", why + "sunday", null).expect(400);
    }

    @Test
    void drawsAUsersWeek() {
        Answer week = get("users/cy/week?from=2037-01-03");

        assertThat(IntStream.range(0, 7).mapToObj(day -> describe(week, "items.0.days." + day)))
                .containsExactly(
                        "sat 22:00-24:00",
                        "sun 00:00-06:00",
                        "mon",
                        "holiday 22:00-24:00",
                        "wed 00:00-06:00",
                        "thu",
                        "fri");
        assertThat(week.text("items.0.days.0.periods.0.id")).isEqualTo("cleaners");
        assertThat(get("groups?user=cy").each("id")).containsExactly("cleaners");
    }

    @Test
    void previewsChangeNothing() {
        String before = get("site").body();

        assertThat(preview("'action': 'CHANGE_ENVIRONMENT', 'environment': 'office', 'at': '2037-01-05T09:00',"
                        + " 'to': {'type': 'restricted', 'holidays': ['2037-01-05']}"))
                .containsExactly("ana-phone READER LOST", "ana-phone WRITER LOST");
        assertThat(preview("'action': 'SET_LEVEL', 'group': 'cleaners', 'environment': 'office', 'level': 'guest',"
                        + " 'during': [{'from': '09:00', 'to': '10:00'}], 'at': '2037-01-05T09:00'"))
                .containsExactly("cy-phone READER GAINED");
        assertThat(get("site").body()).isEqualTo(before);

        put("environments/office/groups/cleaners", "{'level': 'guest'}");
        assertThat(preview("'action': 'CHANGE_GROUP', 'group': 'cleaners', 'to': {'users': []}"))
                .containsExactly("cy-phone READER LOST")
                .isEqualTo(preview("'action': 'DELETE_GROUP', 'group': 'cleaners'"));
    }

    @Test
    void aMisspeltGroupOrTimeZoneOrABlankRestrictionIsRefused() {
        call("PUT", "environments/office/groups/staf", "{'level': 'blocked'}").expect(404);

        assertThat(refusalOf(SITE.replace("group:staff", "group:staf")))
                .contains("channels.doors.readers", "no group staf");
        assertThat(refusalOf(SITE.replace("Lisbon", "Lisboa"))).contains("did you mean Europe/Lisbon?");
        assertThat(refusalOf(SITE.replace("Europe/Lisbon", "EST"))).contains("name a region and a city");
        assertThat(refusalOf(SITE.replace("2037-01-06", "06/01/2037"))).contains("holidays[0]", "not a date");
        assertThat(refusalOf(SITE.replaceFirst("- \\{days.*", ""))).contains("'during' is blank");
    }

    @Test
    void aGroupThatLeavesTheFileGoesOnlyWithAllThatNamesIt() {
        String withoutGroup = SITE.replace("  cleaners: {users: [cy]}\n", "");
        String withoutLevel = withoutGroup.replaceFirst(" +cleaners:\n.*\n.*\n", "");

        assertThat(call("POST", "site?prune=true", withoutGroup).text("detail")).contains("still gives it a level");
        assertThat(call("POST", "site?prune=true", withoutLevel).text("detail")).contains("still lists it");
        post("site?prune=true", withoutLevel.replace(", group:cleaners", ""));

        call("GET", "groups/cleaners", null).expect(404);
        assertThat(get("events?code=MEMBER_REMOVED&device=cy-phone").each("detail"))
                .contains("user cy is not in group cleaners");
    }

    @Test
    void aTimedLevelSaysThatAGroupsFollows() {
        put("environments/office/groups/cleaners", "{'level': 'guest'}");

        assertThat(put("environments/office/users/cy", "{'level': 'admin', 'ttlSeconds': 600}")
                        .at("afterwards"))
                .isEqualTo(Map.of("level", "GUEST", "source", "GROUP"));
        delete("environments/office/users/cy");
    }

    @Test
    void theExampleOfficeFollowsItsWorkingWeek() throws IOException {
        try (TestGateway other = TestGateway.start()) {
            String office = Files.readString(Path.of("..", "examples", "office.yaml"));
            assertThat(other.call("POST", "site?credentials=true", office, other.adminToken())
                            .at("warnings"))
                    .isEqualTo(List.of());

            String writers = "channels/office-doors/rights?role=writer&at=";
            assertThat(other.get(writers + "2027-01-04T09:00").each("owner")).containsExactly("clerk", "manager");
            assertThat(other.get(writers + "2027-01-01T09:00").each("owner")).containsExactly("guard", "manager");
        }
    }

    @Test
    void theListsInSqlAgreeWithTheRules() {
        Random random = new Random(1);
        LocalTime now = LocalTime.now(ZoneOffset.UTC).truncatedTo(ChronoUnit.MINUTES);
        List<String> hours = List.of("", window(now.minusHours(2)), window(now.plusHours(2)));
        put(
                "channels/hall",
                "{'environment': 'home', 'topic': 'hall', 'kind': 'state', 'write': 'admin', 'read': 'basic',"
                        + " 'writers': [], 'readers': ['group:cleaners', 'door']}");
        put("groups/cleaners", "{'users': ['ana', 'cy']}");
        List<String> subjects = List.of("groups/staff", "groups/cleaners", "users/ana", "devices/ana-phone");
        for (int step = 0; step < 60; step++) {
            String route = "environments/home/" + subjects.get(random.nextInt(4));
            if (random.nextInt(route.contains("groups") ? 5 : 2) == 0) {
                delete(route);
            } else {
                put(route, "{'level': " + random.nextInt(1, 6) + hours.get(random.nextInt(3)) + "}");
            }

            Answer rights = get("channels/hall/rights");
            Answer standings = get("standings?environment=home");
            assertThat(standings.each("id")).isEqualTo(rights.each("device"));
            for (AccessLevel level : AccessLevel.values()) {
                assertThat(standings.text("byLevel." + level))
                        .isEqualTo(String.valueOf(Collections.frequency(rights.each("level"), level.name())));
            }
            assertThat(get("channels/hall/clients").each("device"))
                    .isEqualTo(get("channels/hall/rights?role=reader").each("device"));
        }
        delete("channels/hall");
        subjects.forEach(subject -> delete("environments/home/" + subject));
    }

    @Test
    @Tag("slow")
    void accessEndsOnTheMinuteWithNoRequestAndAcrossARestart() {
        ZonedDateTime end =
                ZonedDateTime.now(ZoneId.of("Europe/Lisbon")).plusSeconds(90).truncatedTo(ChronoUnit.MINUTES);
        put(
                "environments/office/groups/staff",
                "{'level': 'basic'" + window(end.toLocalTime().minusHours(4)) + "}");
        try (PrisecClient phone =
                connect(post("devices/ana-phone/credentials", null).body())) {
            phone.publish("office/door", new byte[1]);
        }
        gateway.restart();
        String revocations = "events?type=REVOCATION&device=ana-phone&code=WRITER_LEFT";
        int before = get(revocations).each("time").size();

        await().pollDelay(Duration.between(Instant.now(), end).plusSeconds(5))
                .forever()
                .until(() -> true);

        assertThat(get(revocations).each("time")).hasSize(before + 1);
        assertThat(Instant.parse(get(revocations).text("items.0.time")))
                .isBetween(end.toInstant(), end.toInstant().plusSeconds(5));
    }

    private static String window(LocalTime from) {
        return ", 'during': [{'from': '%s', 'to': '%s'}]".formatted(from, from.plusHours(4));
    }

    private List<String> readersAt(String time) {
        return get("channels/doors/rights?role=reader&at=" + time).each("device");
    }

    private static String describe(Answer week, String day) {
        Object from = week.at(day + ".periods.0.from");
        return week.text(day + ".day") + (from == null ? "" : " " + from + "-" + week.text(day + ".periods.0.to"));
    }

    private List<String> preview(String fields) {
        Answer answer = post("rights/preview", "{" + fields + "}");
        return IntStream.range(0, answer.each("device").size())
                .mapToObj(i ->
                        answer.each("device").get(i) + " " + answer.each("role").get(i) + " "
                                + answer.each("change").get(i))
                .toList();
    }

    private String refusalOf(String site) {
        return call("POST", "site", site).expect(400).text("detail");
    }
}
