package org.ubipri.prisec.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Version;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Visit;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply.Grant;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.ProofKeys;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.suite.Suite;

/** The examples of prisec-c, each built with a header from a real gateway, and talking to the Java client through it. */
class MicrocontrollersIT extends OnGateway {
    private static final Path LIBRARY = Path.of("../prisec-c").toAbsolutePath();
    private static final Suite ROOM_SUITE = Suite.CHACHA20_POLY1305;

    private final BlockingQueue<Message> arrivals = new LinkedBlockingQueue<>();
    private final List<Program> programs = new ArrayList<>();
    private String phoneCredentials;
    private PrisecClient phone;
    private Path directory;

    @BeforeAll
    void furnish() {
        openChannel("to", "home", "to/{reader}", "commands");
        openChannel("from", "home", "from/{writer}", "events");
        phoneCredentials = enrol("phone", "x86-64-server", "home", "GUEST");
    }

    @BeforeEach
    void listen(@TempDir Path temporary) {
        directory = temporary;
        arrivals.clear();
        phone = connect(phoneCredentials);
    }

    @AfterEach
    void endPrograms() {
        programs.forEach(Program::close);
        programs.clear();
    }

    @ParameterizedTest
    @EnumSource(value = Suite.class, mode = EnumSource.Mode.MATCH_NONE, names = "(RC6|TWOFISH|LEA).*")
    void aProgramInCExchangesMessagesWithJava(Suite suite) throws Exception {
        String device = "c" + suite.id();
        startEcho(device, suite);

        for (int size : new int[] {0, 16, 1000}) {
            Message echo = echoOf(device, size);
            assertThat(echo.suite()).isEqualTo(suite);
            assertThat(echo.writerProven()).isTrue();
            assertThat(echo.sealedAt().orElseThrow()).isCloseTo(Instant.now(), within(30, ChronoUnit.SECONDS));
        }
        assertThat(proofOf(readLatestKey(phoneCredentials, device))).isEqualTo(new Proof(Proof.Form.PROVEN, 2));
    }

    @Test
    void aProgramInCDeclaresItsOneSuiteSoThatItsDeviceNeedListNone() throws Exception {
        String credentials = enrol("board", "armv8-no-aes", "home", "GUEST");
        PrisecClient board = connect(credentials);
        assertThat(exchange(board, board, "from/board", "before").suite()).isNotEqualTo(Suite.AES_256_GCM);
        buildEcho("unlisted", "{'profile': 'x86-64-server'}");
        phone.subscribe("from/unlisted", arrivals::add);

        runEcho("from/board", "from/unlisted");
        // A new client asks for a key, where the running one might seal before its hint arrives.
        connect(credentials).publish("from/board", "after".getBytes(UTF_8));

        assertThat(next())
                .returns("after".getBytes(UTF_8), Message::payload)
                .returns(Suite.AES_256_GCM, Message::suite);
        assertThat(get("devices/unlisted/credentials").at("declaredSuites")).isEqualTo(List.of("AES-256-GCM"));
    }

    @Test
    void aProgramInCUsesPlainChannelsToo() throws Exception {
        put(
                "channels/plain",
                "{'environment': 'home', 'topic': 'plain/{writer}', 'kind': 'events', 'write': 'GUEST', 'read': 'GUEST',"
                        + " 'proveWriter': false}");
        buildEcho("simple", ROOM_SUITE);
        phone.subscribe("plain/simple", arrivals::add);
        Program echo = runEcho("plain/phone", "plain/simple");

        phone.publish("plain/phone", new byte[4]);

        assertThat(next().writerProven()).isFalse();
        assertThat(echo.err()).contains("open: under a plain key of phone");
    }

    @Test
    void aProgramInCTakesItsKeysAgeFromARenewal() throws Exception {
        put(
                "channels/brief",
                "{'environment': 'home', 'topic': 'brief/{writer}', 'kind': 'events', 'write': 'GUEST', 'read': 'GUEST',"
                        + " 'leaseSeconds': 2}");
        buildEcho("renewing", ROOM_SUITE);
        phone.subscribe("brief/renewing", arrivals::add);
        runEcho("brief/phone", "brief/renewing");
        phone.publish("brief/phone", new byte[4]);
        Instant first = next().sealedAt().orElseThrow();

        Thread.sleep(7000);
        phone.publish("brief/phone", new byte[4]);

        assertThat(next().sealedAt().orElseThrow())
                .isBetween(first.plusSeconds(5), Instant.now().plusSeconds(1));
    }

    /** The Java listeners come first, so the key of the retained value has no slot left for the program. */
    @ParameterizedTest
    @EnumSource(names = {"PROVEN", "SIGNED"})
    void aReaderInCChecksAnOldValueThenUsesItsOwnSlotAndRefusesForgeries(Proof.Form form) throws Exception {
        String room = form == Proof.Form.SIGNED ? "hall" : "study";
        openChannel(room, "home", room, "state");
        // Six tags fit, or a signature and two. So more than five listeners get a signature.
        put(
                "devices/" + room + "-writer",
                "{'profile': {'base': 'x86-64-server', 'maxFrameBytes': 150}, 'suites': ['%s']}".formatted(ROOM_SUITE));
        setLevel("home", room + "-writer", "GUEST");
        String writer = post("devices/" + room + "-writer/credentials", null).body();
        String forger = addListeners(room, form == Proof.Form.SIGNED ? 6 : 1);
        buildEcho(room + "-c", ROOM_SUITE);
        phone.subscribe("from/" + room + "-c", arrivals::add);

        Grant withoutSlot = publishRetained(writer, forger, room, "old");
        assertThat(proofOf(withoutSlot)).isEqualTo(new Proof(form, form == Proof.Form.SIGNED ? 0 : 2));
        try (Program echo = runEcho(room, "from/" + room + "-c")) {
            assertThat(next().payload()).asString(UTF_8).isEqualTo("old");
            assertThat(repliesBeforeOpening(echo, room + "-writer"))
                    .as("READ and CHECK")
                    .isEqualTo(2);
            forge(forger, withoutSlot, room);
            echo.until("open: BAD_PROOF");
        }

        Grant withSlot = publishRetained(writer, forger, room, "new");
        assertThat(proofOf(withSlot)).isEqualTo(new Proof(form, form == Proof.Form.SIGNED ? 2 : 3));
        Program echo = runEcho(room, "from/" + room + "-c");
        assertThat(next().payload()).asString(UTF_8).isEqualTo("new");
        assertThat(repliesBeforeOpening(echo, room + "-writer"))
                .as("READ alone")
                .isEqualTo(1);
        forge(forger, withSlot, room);
        echo.until("open: BAD_PROOF");
        assertThat(arrivals).isEmpty();
    }

    /** Returns the credentials of the last. */
    private String addListeners(String room, int count) {
        String credentials = null;
        for (int i = 0; i < count; i++) {
            credentials = enrol(room + "-" + i, "x86-64-server", "home", "GUEST");
            try (RawLink link = new RawLink(gateway.coapUrl(), credentials)) {
                link.ask(new LinkRequest.Listen(room, Abilities.TAGS_AND_SIGNATURES));
            }
        }
        return credentials;
    }

    /** Under a new key, which the reader then fetches. */
    private Grant publishRetained(String writer, String reader, String room, String text) {
        try (PrisecClient client = connect(writer)) {
            client.publishRetained(room, text.getBytes(UTF_8));
        }
        return readLatestKey(reader, room + "-writer");
    }

    private Grant readLatestKey(String reader, String writer) {
        long id = get("keys?writer=" + writer).each("id").stream()
                .mapToLong(Long::parseLong)
                .max()
                .orElseThrow();
        try (RawLink link = new RawLink(gateway.coapUrl(), reader)) {
            return (Grant) link.ask(new LinkRequest.Read(id, Abilities.TAGS_AND_SIGNATURES));
        }
    }

    private static Proof proofOf(Grant grant) {
        return grant.proving().keys().proof();
    }

    /** A reader has the message key, so only the proof is wrong. It has to make up the origin. */
    private void forge(String reader, Grant grant, String topic) throws Exception {
        KeyMaterial origin = KeyMaterial.copyOf(new byte[grant.suite().keyBits() / 8]);
        byte[] frame = new MessageCipher(
                        grant.keyId(), grant.suite(), grant.key(), ProofKeys.ofWriter(proofOf(grant), origin))
                .seal(MessageType.LIVE, 1000, 3600, topic, MessageCipher.NO_BINDING, "forged".getBytes(UTF_8));
        Fields secrets = Fields.parse(reader);
        Visit visit = new Visit(secrets.text("device"), secrets.text("mqttPassword"), "", false, null);
        try (StockMqttClient client =
                Version.V5.connect(URI.create(gateway.mqttUrl()).getPort(), visit)) {
            assertThat(client.publish(topic, frame, 1, false)).isTrue();
        }
    }

    private static long repliesBeforeOpening(Program echo, String writer) throws IOException {
        String opened = "open: proven to be from " + writer;
        assertThat(echo.err()).contains(opened);
        return echo.err()
                .lines()
                .takeWhile(line -> !line.startsWith(opened))
                .filter("reply: OK"::equals)
                .count();
    }

    @Test
    void aProgramInCFollowsChangesOfAccessAndARestart() throws Exception {
        Program echo = startEcho("lock", Suite.SPECK128_128_CCM_8);
        echoOf("lock", 4);

        // The phone holds the lock's key, so its leaving retires that.
        setLevel("home", "phone", "BLOCKED");
        setLevel("home", "phone", "GUEST");
        echo.until("hint: OK");
        restartPhone();
        echoOf("lock", 5);
        assertThat(get("keys?writer=lock").each("id")).hasSizeGreaterThan(1);

        echo.close();
        runEcho("to/lock", "from/lock");
        restartPhone();
        echoOf("lock", 6);
    }

    /** So that its next command is under a new key, however late the hint about its old one comes. */
    private void restartPhone() {
        phone.close();
        phone = connect(phoneCredentials);
        phone.subscribe("from/lock", arrivals::add);
    }

    @Test
    void anUnoSends16BytesEvery5SecondsToAJavaSubscriber() throws Exception {
        Compilers.require(directory, "avr-gcc", "avr/io.h", "-mmcu=atmega328p");
        Compilers.require(directory, "cc", "simavr/sim_avr.h", "-lsimavr");
        enrolInC("uno", having("uno", Suite.SPECK128_128_CCM_8));
        make("build/simulate", directory.resolve("node.elf").toString());
        phone.subscribe("from/uno", arrivals::add);

        List<byte[]> frames = new ArrayList<>(runUno(4));
        frames.addAll(runUno(2));

        for (int i = 0; i < frames.size(); i++) {
            assertThat(frames.get(i).length).isLessThanOrEqualTo(32);
            assertThat(report(frames.get(i))).isBetween(200, 299);
            Message reading = next();
            assertThat(reading.writer()).isEqualTo("uno");
            assertThat(reading.payload()).hasSize(16).containsOnly(i % 4);
        }
        assertThat(report(frames.get(0))).isBetween(400, 499);
    }

    /** Powers the board on, with the EEPROM as it was left, until it has sent so many frames. */
    private List<byte[]> runUno(int count) throws Exception {
        String seconds = Integer.toString(5 * count - 1);
        Program uno = start(LIBRARY + "/build/simulate", "node.elf", "--seconds", seconds, "--eeprom", "eeprom")
                .exits(0);
        List<Double> times = uno.err()
                .lines()
                .filter(line -> line.startsWith("serial "))
                .map(line -> Double.valueOf(line.substring("serial ".length())))
                .toList();
        assertThat(times).hasSize(count);

        ByteBuffer serial = ByteBuffer.wrap(uno.bytes());
        List<byte[]> frames = new ArrayList<>();
        for (double time : times) {
            assertThat(time).isCloseTo(5.0 * frames.size(), within(0.1));
            byte[] frame = new byte[serial.get()];
            serial.get(frame);
            frames.add(frame);
        }
        return frames;
    }

    private int report(byte[] frame) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(httpUrl() + "/api/v1/reports"))
                .header("Authorization", "Bearer " + adminToken())
                .header("Content-Type", "application/octet-stream")
                .POST(HttpRequest.BodyPublishers.ofByteArray(frame))
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    private void buildEcho(String device, Suite suite) throws Exception {
        buildEcho(device, having(device, suite));
    }

    private void buildEcho(String device, String description) throws Exception {
        Compilers.require(directory, "cc", "linux/version.h", "-fsanitize=address,undefined");
        enrolInC(device, description);
        make(directory.resolve("echo").toString());
    }

    private Program startEcho(String device, Suite suite) throws Exception {
        buildEcho(device, suite);
        phone.subscribe("from/" + device, arrivals::add);
        return runEcho("to/" + device, "from/" + device);
    }

    private Program runEcho(String filter, String topic) throws IOException {
        URI broker = URI.create(gateway.mqttUrl());
        String port = Integer.toString(broker.getPort());
        return start(directory + "/echo", broker.getHost(), port, filter, topic).until("subscription 2 made");
    }

    private Message echoOf(String device, int size) throws InterruptedException {
        byte[] payload = new byte[size];
        new Random(size).nextBytes(payload);
        phone.publish("to/" + device, payload);

        Message echo = next();
        assertThat(echo.writer()).isEqualTo(device);
        assertThat(echo.payload()).isEqualTo(payload);
        return echo;
    }

    private Message next() throws InterruptedException {
        Message message = arrivals.poll(1, TimeUnit.MINUTES);
        assertThat(message).as(this::lastWords).isNotNull();
        return message;
    }

    private String lastWords() {
        try {
            return programs.get(programs.size() - 1).err();
        } catch (IOException e) {
            return e.toString();
        }
    }

    private static String having(String device, Suite suite) {
        return "{'profile': 'esp32', 'suites': ['%s'], 'reportTopic': 'from/%s'}".formatted(suite, device);
    }

    private void enrolInC(String device, String description) throws IOException {
        put("devices/" + device, description);
        setLevel("home", device, "GUEST");
        Files.writeString(
                directory.resolve("credentials.h"),
                post("devices/" + device + "/credentials?format=c", null).body());
    }

    private void make(String... targets) throws Exception {
        List<String> command = new ArrayList<>(
                List.of(Mosquitto.program("make").toString(), "-j2", "-C", LIBRARY.toString(), "FOR=" + directory));
        command.addAll(Arrays.asList(targets));
        start(command.toArray(String[]::new)).exits(0);
    }

    private Program start(String... command) throws IOException {
        Program program = new Program(directory, Map.of(), List.of(command));
        programs.add(program);
        return program;
    }
}
