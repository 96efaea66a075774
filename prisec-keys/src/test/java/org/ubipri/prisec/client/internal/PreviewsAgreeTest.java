package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.ADMIN;
import static org.ubipri.prisec.access.AccessLevel.BASIC;
import static org.ubipri.prisec.keys.spi.site.Role.READER;
import static org.ubipri.prisec.keys.spi.site.Role.WRITER;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.keys.spi.access.AccessReport;
import org.ubipri.prisec.keys.spi.access.Audience;
import org.ubipri.prisec.keys.spi.access.PolicyEffect;
import org.ubipri.prisec.keys.spi.custody.DelegatedSealing;
import org.ubipri.prisec.keys.spi.custody.ReportIntake;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.suite.Suite;

/** Previews and explanations, held against what real clients, reports and OSCORE requests then meet. */
class PreviewsAgreeTest {
    private static final Policy STANDARDS = Policy.parse("{\"preset\": \"standards\"}");
    private static final List<Suite> SUITES = List.of(
            Suite.AES_128_GCM,
            Suite.AES_256_GCM,
            Suite.SPECK128_128_GCM,
            Suite.SPECK128_256_GCM,
            Suite.CHACHA20_POLY1305,
            Suite.ASCON_AEAD128);

    private String payload = "x".repeat(1024);
    private final Simulation home = new Simulation();
    private final Map<String, Peer> clients = new HashMap<>();
    private final Set<String> nodes = new HashSet<>();
    private final Map<String, OscoreRecords.Context> contexts = new HashMap<>();
    private final List<String> devices = new ArrayList<>();
    private int sent;

    /** Who could write, in which suite, and which pairs of a writer and a reader got a message through. */
    private record Traffic(Map<String, Suite> suites, Set<List<String>> delivered) {}

    @Test
    void aSendOnlyNodeWhoseLinkThePolicyDeniesIsLockedOut() {
        home.channel("c", "c/{writer}", "events", "");
        node("uno", BASIC, "'profile': 'arduino-uno'");
        assertThat(write("uno")).isNull();

        assertThat(preview(STANDARDS)).anyMatch(effect -> effect.role() == WRITER && effect.lockedOut());
        home.change(site -> site.putPolicy(STANDARDS));
        assertThat(write("uno")).isEqualTo(Reason.NO_SUITE);
        assertThat(explain("uno", "c/uno").writeObstacle().problem()).contains("REPORT", "SPECK", "policy denies");
    }

    @Test
    void anOscoreDeviceWhoseAlgorithmThePolicyDeniesIsLockedOut() {
        home.channel("c", "c/{writer}", "events", "");
        oscore("boiler", BASIC, Suite.AES_256_GCM);

        assertThat(preview(denying(List.of(Suite.AES_256_GCM))))
                .anyMatch(effect -> effect.device().equals("boiler") && effect.lockedOut());
    }

    @ParameterizedTest
    @ValueSource(strings = {"c/{writer}", "c/#"})
    void aReaderThatLosesOneOfItsWritersIsListed(String topic) {
        home.channel("c", topic, "events", "'writers': ['one', 'two'], 'readers': ['reader']");
        client("one", BASIC, having(List.of(Suite.AES_128_GCM)));
        client("two", BASIC, having(List.of(Suite.SPECK128_128_GCM, Suite.ASCON_AEAD128)));
        client("reader", BASIC, having(List.of(Suite.AES_128_GCM, Suite.SPECK128_128_GCM)));

        assertThat(preview(STANDARDS)).contains(new PolicyEffect("reader", "c", READER, null, null));
    }

    @Test
    void aReaderThatCannotFollowItsWritersNewLevelIsListed() {
        home.channel("c", "c/{writer}", "events", "");
        client("writer", BASIC, having(SUITES));
        client("reader", BASIC, having(List.of(Suite.AES_128_GCM)));

        List<Audience.Reader> lost = home.service.administer("test", site -> {
            Audience before = new Audience(site.rights(), List.of("writer"));
            site.levels().put("home", Subject.device("writer"), ADMIN, null);
            return before.lostUnder(site.rights());
        });

        assertThat(lost).containsExactly(new Audience.Reader("reader", "c"));
    }

    @Test
    void aLinkThatIsTooShortIsNamedAsTheCause() {
        home.channel("c", "c/{writer}", "events", "");
        home.channel("to", "to/{reader}", "commands", "");
        client("admin", ADMIN, having(SUITES));
        client("short", BASIC, having(List.of(Suite.AES_128_GCM)));
        home.device("short", "{'profile': 'redmi-note-3'}");
        home.level("short", ADMIN);

        assertThat(List.of(
                        explain("short", "c/short").writeObstacle(),
                        explain("short", "c/admin").readObstacle(),
                        explain("admin", "to/short").writeObstacle()))
                .allSatisfy(obstacle -> {
                    assertThat(obstacle.problem()).contains("AES-128-GCM", "128 bits");
                    assertThat(obstacle.remedy()).isEqualTo("issue credentials for short again");
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"commands", "events", "state"})
    void nothingIsSealedForAReaderThatDoesNotExist(String kind) {
        home.channel("to", "to/{reader}", kind, "");
        Peer phone = home.enter("phone", ADMIN);
        DelegatedSealing.Clear typo = new DelegatedSealing.Clear("to/lokc", new byte[1], MessageType.LIVE);

        assertThat(phone.send("to/lokc", "open")).isEqualTo(Reason.DENIED);
        assertThat(refusalOf(() -> home.service
                        .sealing()
                        .seal("test", "phone", List.of(typo))
                        .get(0)
                        .get()))
                .isEqualTo(Reason.DENIED);
        assertThat(explain("phone", "to/lokc").writeObstacle().problem()).contains("'lokc'", "no such device");
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("test.histories", 150));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void onAnySiteThePreviewAndTheExplanationsTellWhatHappens(long seed) {
        Random random = new Random(seed);
        home.channel("c", "c/{writer}", "events", random.nextInt(4) == 0 ? "'read': 'ADVANCED'" : "");
        home.declares = new Declaration(0, Implementation.ofByte((int) ((seed + 2) % Implementation.values().length)));
        for (int n = 0; n < 5; n++) {
            AccessLevel level = random.nextBoolean() ? BASIC : AccessLevel.values()[random.nextInt(5)];
            switch (random.nextInt(5)) {
                case 0 -> node("d" + n, level, having(someSuites(random, 3)));
                case 1 -> oscore("d" + n, level, SUITES.get(random.nextInt(2)));
                case 2 -> declaring("d" + n, level, someSuites(random, SUITES.size()));
                default -> client("d" + n, level, having(someSuites(random, SUITES.size())));
            }
        }
        clients.values().forEach(client -> client.listening("c/#"));
        if (random.nextBoolean()) {
            // An explanation goes by the size of the last key, and before the first by the profile's usual size.
            payload = "x";
            clients.keySet().forEach(this::write);
        }
        Traffic before = trafficAsExplained();
        Policy policy = random.nextInt(3) == 0 ? STANDARDS : denying(someSuites(random, 3));

        List<PolicyEffect> preview = preview(policy);
        home.change(site -> site.putPolicy(policy));
        Traffic after = trafficAsExplained();

        for (String device : devices) {
            Suite was = before.suites().get(device);
            Suite is = after.suites().get(device);
            assertThat(effectsOn(device, WRITER, preview))
                    .isEqualTo(was == is ? List.of() : List.of(new PolicyEffect(device, "c", WRITER, was, is)));
        }
        for (String reader : clients.keySet()) {
            boolean losesAWriter = after.suites().keySet().stream()
                    .map(writer -> List.of(writer, reader))
                    .anyMatch(pair -> before.delivered().contains(pair)
                            && !after.delivered().contains(pair));
            boolean getsNothing =
                    after.delivered().stream().noneMatch(pair -> pair.get(1).equals(reader));
            if (losesAWriter || !getsNothing) {
                assertThat(effectsOn(reader, READER, preview)).as(reader).hasSize(losesAWriter ? 1 : 0);
            }
        }
    }

    /** Has everyone write once. */
    private Traffic trafficAsExplained() {
        // A refused subscription asks again within this time.
        home.pass(31_000);
        home.settle();
        Traffic traffic = new Traffic(new HashMap<>(), new HashSet<>());
        for (String writer : devices) {
            String topic = "c/" + writer;
            AccessReport report = explain(writer, topic);
            Map<String, Boolean> saidToRead = new HashMap<>();
            clients.forEach((id, client) -> {
                saidToRead.put(id, explain(id, topic).readObstacle() == null);
                client.messages.clear();
            });

            Reason refusal = write(writer);

            assertThat(refusal == null).as("%s can write", writer).isEqualTo(report.writeObstacle() == null);
            if (refusal == null) {
                Suite suite = home.service.administer(
                        "test",
                        site -> site.records()
                                .key(home.last().keyId())
                                .orElseThrow()
                                .suite());
                assertThat(suite).isEqualTo(report.selection().suite());
                traffic.suites().put(writer, suite);
                clients.forEach((id, client) -> {
                    if (id.equals(writer)) {
                        return;
                    }
                    assertThat(client.messages).as("%s reads %s", id, writer).hasSize(saidToRead.get(id) ? 1 : 0);
                    client.messages.forEach(message -> traffic.delivered().add(List.of(writer, id)));
                });
            }
        }
        return traffic;
    }

    /** Returns why it failed, or null. */
    private Reason write(String device) {
        String topic = "c/" + device;
        if (clients.containsKey(device)) {
            return clients.get(device).send(topic, payload);
        }
        return refusalOf(() -> {
            byte[] envelope = nodes.contains(device)
                    ? report(home.secrets.get(device))
                    : home.service.oscore().seal(contexts.get(device), topic, new byte[1]);
            home.wire.add(new Simulation.Sent(topic, envelope));
            home.inject(home.last());
        });
    }

    private byte[] report(DeviceSecrets node) {
        byte[] frame = node.linkCipher().sealRequest(new RequestHeader(node.number(), 1, sent++), new byte[] {5, 0});
        return home.service
                .newReportIntake()
                .take(List.of(new ReportIntake.Arrival(frame, false)))
                .get(0)
                .publication()
                .envelope();
    }

    private static Reason refusalOf(Runnable work) {
        try {
            work.run();
            return null;
        } catch (PrisecException e) {
            return e.reason();
        }
    }

    private void client(String id, AccessLevel level, String fields) {
        clients.put(id, home.enter(id, level, "{" + fields + "}"));
        devices.add(id);
    }

    /** The device lists no suites, and its client's every request declares these, and says that it is Python. */
    private void declaring(String id, AccessLevel level, List<Suite> suites) {
        client(id, level, "'profile': 'redmi-note-3'");
        clients.get(id).declares = new Declaration(RawClient.bitsOf(suites), Implementation.PYTHON);
    }

    private void node(String id, AccessLevel level, String fields) {
        home.enter(id, level, "{" + fields + ", 'reportTopic': 'c/" + id + "'}");
        nodes.add(id);
        devices.add(id);
    }

    private void oscore(String id, AccessLevel level, Suite algorithm) {
        home.device(id, "{'profile': 'raspberry-pi-4'}");
        home.change(site -> contexts.put(id, site.issueOscore(id, algorithm).context()));
        home.level(id, level);
        devices.add(id);
    }

    private List<PolicyEffect> preview(Policy policy) {
        return home.service.administer("test", site -> site.preview(policy));
    }

    private AccessReport explain(String device, String topic) {
        return home.service.administer("test", site -> site.explain(device, topic));
    }

    private static List<PolicyEffect> effectsOn(String device, Role role, List<PolicyEffect> preview) {
        return preview.stream()
                .filter(effect -> effect.device().equals(device) && effect.role() == role)
                .toList();
    }

    private static List<Suite> someSuites(Random random, int most) {
        List<Suite> suites = new ArrayList<>(SUITES);
        Collections.shuffle(suites, random);
        return suites.subList(0, 1 + random.nextInt(most));
    }

    private static String having(List<Suite> suites) {
        return "'profile': 'redmi-note-3', 'suites': " + quoted(suites, "'");
    }

    private static Policy denying(List<Suite> suites) {
        return Policy.parse("{\"deny\": " + quoted(suites, "\"") + "}");
    }

    private static List<String> quoted(List<Suite> suites, String quote) {
        return suites.stream().map(suite -> quote + suite + quote).toList();
    }
}
