package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.BASIC;
import static org.ubipri.prisec.access.AccessLevel.BLOCKED;
import static org.ubipri.prisec.spi.protocol.Implementation.ANDROID;
import static org.ubipri.prisec.spi.protocol.Implementation.C;
import static org.ubipri.prisec.spi.protocol.Implementation.JAVA_FAST;
import static org.ubipri.prisec.spi.protocol.Implementation.PYTHON;
import static org.ubipri.prisec.spi.protocol.Implementation.UNKNOWN;
import static org.ubipri.prisec.suite.Suite.AES_128_CCM_8;
import static org.ubipri.prisec.suite.Suite.AES_128_GCM;
import static org.ubipri.prisec.suite.Suite.ASCON_AEAD128;
import static org.ubipri.prisec.suite.Suite.CHACHA20_POLY1305;
import static org.ubipri.prisec.suite.Suite.SPECK128_128_GCM;

import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.keys.spi.access.SuitePlan;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.suite.Suite;

/** A key's suite goes by what it costs the writer and the listeners together, each with its own implementation. */
class ChannelCostsTest {
    private static final String SERVER = "{'profile': 'x86-64-server'}";
    private static final String COIN_CELL =
            "{'profile': {'architecture': 'cortex-m0', 'aesInstructions': false, 'batteryMah': 225}}";
    private static final long HOUR = Duration.ofHours(1).toMillis();

    private final Simulation home = new Simulation();
    private RawClient server;
    private long runs;

    @BeforeEach
    void furnish() {
        home.channel("all", "all/{writer}", "state", "'suites': ['AES-128-GCM', 'CHACHA20-POLY1305', 'ASCON-AEAD128']");
        server = enter("server", SERVER, JAVA_FAST);
    }

    @Test
    void aServerWritesWhatSuitsAListenerOnACoinCell() {
        assertThat(suiteOf(server.write("all/server"))).isEqualTo(AES_128_GCM);

        enter("coin", COIN_CELL, C).listen("all/#");

        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("SELECTION_CHANGED");
        Suite chosen = suiteOf(server.write("all/server"));
        assertThat(chosen).isEqualTo(CHACHA20_POLY1305).isEqualTo(plan().suite());
        assertThat(plan().why())
                .contains("running java-fast, AES-128-GCM ranks first")
                .contains("Counting the listeners and the proof too, the key gets " + chosen
                        + ", because of the listener coin. A message with its proof")
                .endsWith("in AES-128-GCM, and batteries count first.");
    }

    @Test
    void aReaderThatDoesNotListenHasNoSay() {
        enter("coin", COIN_CELL, C).write("all/coin");

        assertThat(plan().suite()).isEqualTo(AES_128_GCM);
    }

    @Test
    void aBatteryOutweighsDevicesOnTheMains() {
        calibrated("battery", true, 10_000, 20_000).listen("all/#");
        for (int i = 0; i < 4; i++) {
            calibrated("mains" + i, false, 9_000_000, 1_000_000).listen("all/#");
        }

        assertThat(plan().suite()).isEqualTo(AES_128_GCM);
        assertThat(plan().why())
                .contains("but the key keeps it, because of the listener battery.")
                .endsWith("in CHACHA20-POLY1305, and batteries count first.");
    }

    @Test
    void aBatteryCannotMakeEveryoneTenTimesAsSlow() {
        calibrated("battery", true, 10_000, 20_000).listen("all/#");
        calibrated("mains", false, 11_000_000, 1_000_000).listen("all/#");

        assertThat(plan().suite()).isEqualTo(CHACHA20_POLY1305);
        assertThat(plan().why()).contains("because of the listener mains").doesNotContain("batteries");
    }

    @Test
    void aSavingThatNoBatteryWouldNoticeLeavesTheChoiceToTime() {
        calibrated("battery", true, 100, 200).listen("all/#");
        calibrated("mains", false, 9_000_000, 1_000_000).listen("all/#");

        assertThat(plan().suite()).isEqualTo(CHACHA20_POLY1305);
        assertThat(plan().why()).contains("because of the listener mains").doesNotContain("batteries");
    }

    @Test
    void aLowBatteryCountsForMoreAndGoesOnCountingOnceItIsCharged() {
        calibrated("full", true, 10_000, 40_000).listen("all/#");
        RawClient flat = calibrated("flat", true, 20_000, 10_000);
        flat.listen("all/#");
        long key = ((LinkReply.Grant) server.write("all/server")).keyId();
        assertThat(plan().suite()).isEqualTo(AES_128_GCM);

        for (int percent : new int[] {10, 90, 10, 90}) {
            flat.ask(new LinkRequest.Renew(key, percent));
            assertThat(plan().suite()).isEqualTo(CHACHA20_POLY1305);
        }

        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("SELECTION_CHANGED");
        home.pass(24 * HOUR);
        assertThat(plan().suite()).isEqualTo(AES_128_GCM);
    }

    @Test
    void manyListenersOutweighOne() {
        calibrated("one", false, 1_000_000, 6_000_000).listen("all/#");
        calibrate(new Calibrated(true, "esp32"), 2_000_000, 1_000_000);
        for (int i = 1; i <= 8; i++) {
            enter("many" + i, "{'profile': {'base': 'esp32', 'name': 'Room " + i + "'}}", UNKNOWN)
                    .listen("all/#");
            assertThat(plan().suite()).as("with %d", i).isEqualTo(i < 8 ? AES_128_GCM : CHACHA20_POLY1305);
        }
    }

    @Test
    void aListenerThatComesAndGoesChangesTheSuiteOnce() {
        enter("coin", COIN_CELL, C).listen("all/#");
        Suite chosen = plan().suite();

        for (int day = 0; day < 3; day++) {
            home.level("coin", BLOCKED);
            home.pass(23 * HOUR);
            assertThat(suiteOf(server.write("all/server"))).isEqualTo(chosen);
            assertThat(plan().why()).contains("the listener coin (which counts for a day after it leaves or changes)");
            home.level("coin", BASIC);
            start("coin", C).listen("all/#");
            home.pass(HOUR);
        }
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).doesNotContain("SELECTION_CHANGED");

        assertSuiteGoesBackADayAfterBlocking("coin");
    }

    @Test
    void aListenerWithOneSuiteThatComesAndGoesChangesItOnceToo() {
        enter("narrow", "{'profile': 'x86-64-server', 'suites': ['CHACHA20-POLY1305']}", JAVA_FAST)
                .listen("all/#");

        for (int day = 0; day < 3; day++) {
            home.level("narrow", BLOCKED);
            home.pass(23 * HOUR);
            assertThat(suiteOf(server.write("all/server"))).isEqualTo(CHACHA20_POLY1305);
            assertThat(plan().why()).endsWith("narrow (which counts for a day after it leaves or changes) lacks it.");
            home.level("narrow", BASIC);
            start("narrow", JAVA_FAST).listen("all/#");
        }
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).doesNotContain("SELECTION_CHANGED");

        assertSuiteGoesBackADayAfterBlocking("narrow");
    }

    @Test
    void aListenerThatHasLeftKeepsOutNoOtherAndHasNoSayInSuitesThatItLacks() {
        enter("gone", COIN_CELL.replace("}}", "}, 'suites': ['ASCON-AEAD128']}"), C)
                .listen("all/#");
        home.level("gone", BLOCKED);

        RawClient next = enter(
                "next", "{'profile': 'x86-64-server', 'suites': ['AES-128-GCM', 'CHACHA20-POLY1305']}", JAVA_FAST);

        assertThat(next.listen("all/#")).isInstanceOf(LinkReply.Ok.class);
        assertThat(plan().suite()).isEqualTo(AES_128_GCM);
        assertThat(plan().why()).doesNotContain("gone");
    }

    @Test
    void aCorrectedProfileCountsAtOnce() {
        enter("coin", COIN_CELL, UNKNOWN).listen("all/#");
        assertThat(suiteOf(server.write("all/server"))).isNotEqualTo(AES_128_GCM);

        home.device("coin", SERVER);

        assertThat(plan().suite()).isEqualTo(AES_128_GCM);
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("SELECTION_CHANGED");
    }

    @Test
    void aNewCalibrationOfAListenerRetiresTheKeysThatItOutdates() {
        calibrated("slow", false, 1_000_000, 2_000_000).listen("all/#");
        server.write("all/server");

        calibrate(new Calibrated(false, "slow"), 2_000_000, 1_000_000);

        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("SELECTION_CHANGED");
        assertThat(plan().suite()).isEqualTo(CHACHA20_POLY1305);
    }

    @Test
    void onlyItsAddresseeCountsForAKey() {
        home.channel("to", "to/{reader}", "commands", "");
        enter("coin", COIN_CELL, C).listen("to/coin");
        enter("other", SERVER, JAVA_FAST).listen("to/other");

        assertThat(suiteOf(server.write("to/other"))).isEqualTo(AES_128_GCM);
        assertThat(suiteOf(server.write("to/coin")).toString()).doesNotStartWith("AES");
        assertThat(plan("server", "to/coin").why()).contains("because of the reader coin");
    }

    @Test
    void whatAClientReportsOutranksItsProfileUntilAnotherRunReportsNothing() {
        home.channel("any", "any/{writer}", "state", "");
        RawClient python = enter("phone", "{'profile': 'armv8-no-aes'}", PYTHON);

        assertThat(suiteOf(python.write("any/phone")).toString()).doesNotContain("SPECK");
        assertThat(suiteOf(start("phone", UNKNOWN).write("any/phone"))).isEqualTo(SPECK128_128_GCM);
    }

    @Test
    void aPythonListenerKeepsAWriterFromSpeck() {
        home.channel("any", "any/{writer}", "state", "");
        RawClient phone = enter("phone", "{'profile': 'armv8-no-aes'}", UNKNOWN);

        enter("script", SERVER, PYTHON).listen("any/#");

        assertThat(plan("phone", "any/phone").suite().toString()).doesNotContain("SPECK");
        assertThat(suiteOf(phone.write("any/phone")).toString()).doesNotContain("SPECK");
    }

    @Test
    void twoProgramsOnOneDeviceDoNotRetireEachOthersKeysForEver() {
        home.channel("any", "any/{writer}", "state", "");
        RawClient python = enter("both", "{'profile': 'armv8-no-aes'}", PYTHON);
        RawClient firmware = start("both", C);

        for (int i = 0; i < 3; i++) {
            python.write("any/both");
            firmware.write("any/both");
        }

        assertThat(home.eventCodes(Event.Type.RETIREMENT)).hasSize(1);
    }

    @Test
    void theProofCountsInTheWritersOwnCost() {
        home.channel("plain", "plain/{writer}", "events", "'proveWriter': false");
        home.channel("proven", "proven/{writer}", "events", "");
        RawClient uno = enter("uno", "{'profile': 'arduino-uno', 'suites': ['AES-128-CCM-8', 'SPECK128-128-GCM']}", C);

        assertThat(suiteOf(uno.write("plain/uno"))).isEqualTo(AES_128_CCM_8);
        assertThat(suiteOf(uno.write("proven/uno"))).isEqualTo(SPECK128_128_GCM);
        assertThat(plan("uno", "proven/uno").why())
                .contains(
                        "Counting the proof too, the key gets SPECK128-128-GCM, because of the writer uno. A message with its proof");
    }

    @Test
    void whatCanWaitForAReaderIsInASuiteThatEveryLibraryHas() {
        String suites = "'proveWriter': false, 'suites': ['CHACHA20-POLY1305', 'ASCON-AEAD128']";
        home.channel("live", "live/{writer}", "events", suites);
        home.channel("kept", "kept/{writer}", "state", suites);
        home.channel("to", "to/{reader}", "commands", suites);
        RawClient phone = enter("phone", "{'profile': 'raspberry-pi-4'}", ANDROID);
        RawClient late = enter("late", "{'profile': 'raspberry-pi-4'}", ANDROID);

        assertThat(suiteOf(phone.write("live/phone"))).isEqualTo(ASCON_AEAD128);
        assertThat(suiteOf(phone.write("kept/phone"))).isEqualTo(CHACHA20_POLY1305);
        assertThat(plan("phone", "kept/phone").why()).contains("only suites that every library has");
        assertThat(suiteOf(phone.write("to/late"))).isEqualTo(CHACHA20_POLY1305);
        late.listen("to/late");
        assertThat(suiteOf(phone.write("to/late"))).isEqualTo(ASCON_AEAD128);
    }

    @Test
    void aPinOutranksTheListeners() {
        home.change(site -> site.putPolicy(Policy.parse("{\"pins\": {\"x86-64-server\": \"AES-128-GCM\"}}")));

        enter("coin", COIN_CELL, C).listen("all/#");

        assertThat(plan().suite()).isEqualTo(AES_128_GCM);
    }

    @Test
    void theReasonNamesAListenerThatLacksTheBestSuite() {
        enter("narrow", "{'profile': 'esp32', 'suites': ['CHACHA20-POLY1305']}", C)
                .listen("all/#");

        assertThat(plan().why()).endsWith("AES-128-GCM is not possible, because the listener narrow lacks it.");
    }

    private void assertSuiteGoesBackADayAfterBlocking(String listener) {
        home.level(listener, BLOCKED);
        home.pass(23 * HOUR);
        server.write("all/server");
        home.pass(HOUR);
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsOnlyOnce("SELECTION_CHANGED");
        assertThat(plan().suite()).isEqualTo(AES_128_GCM);
    }

    private RawClient enter(String id, String description, Implementation implementation) {
        home.device(id, description);
        home.issueCredentials(id);
        home.level(id, BASIC);
        return start(id, implementation);
    }

    private RawClient start(String id, Implementation implementation) {
        return new RawClient(home, id, Abilities.TAGS, new Declaration(0, implementation), ++runs);
    }

    /** A device that draws a watt, so that a microsecond costs it a microjoule. */
    private RawClient calibrated(String id, boolean onBattery, long aesNanos, long chaChaNanos) {
        String profile = "{'base': 'raspberry-pi-4', 'activeMilliwatts': 1000, 'onBattery': " + onBattery + "}";
        RawClient client = enter(id, "{'profile': " + profile + "}", UNKNOWN);
        calibrate(new Calibrated(false, id), aesNanos, chaChaNanos);
        return client;
    }

    private void calibrate(Calibrated subject, long aesNanos, long chaChaNanos) {
        StringBuilder csv = new StringBuilder("suite,bytes,sealNanos,openNanos\n");
        for (int bytes : new int[] {1, 1024}) {
            csv.append("AES-128-GCM,%d,%d,%2$d\n".formatted(bytes, aesNanos))
                    .append("CHACHA20-POLY1305,%d,%d,%2$d\n".formatted(bytes, chaChaNanos))
                    .append("ASCON-AEAD128,%d,%d,%2$d\n".formatted(bytes, 100 * (aesNanos + chaChaNanos)));
        }
        home.change(site -> site.putCalibration(subject, Calibration.parse(csv.toString())));
    }

    private SuitePlan plan() {
        return plan("server", "all/server");
    }

    private SuitePlan plan(String writer, String topic) {
        return home.service
                .administer("test", site -> site.explain(writer, topic))
                .selection();
    }

    private static Suite suiteOf(LinkReply reply) {
        return ((LinkReply.Grant) reply).suite();
    }
}
