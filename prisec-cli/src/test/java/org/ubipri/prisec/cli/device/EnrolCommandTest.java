package org.ubipri.prisec.cli.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.cli.CommandRun.run;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.cli.CommandRun;
import org.ubipri.prisec.cli.rest.RemoteGateway;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.gateway.testing.SelfSigned;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.mqtt.enrolment.Enrolment;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;

/** {@code prisec enrol}, and the library call under it, against a gateway with a certificate that nobody has signed. */
class EnrolCommandTest {
    @TempDir
    static Path shelf;

    @AutoClose
    static TestGateway gateway;

    private static SelfSigned certificate;

    @TempDir
    Path directory;

    @BeforeAll
    static void serveTls() throws Exception {
        certificate = new SelfSigned(shelf, "127.0.0.1");
        gateway = TestGateway.start(Map.of(
                "prisec.tls-cert", certificate.file.toString(), "prisec.tls-key", certificate.keyFile.toString()));
    }

    @Test
    void anInvitationIsEnoughAndTheFileIsPrivate() throws Exception {
        String invitation = invite("pi").text("invitation");
        Path file = directory.resolve("new/pi.json");
        Path times = Files.writeString(
                directory.resolve("times.csv"), "suite,bytes,sealNanos,openNanos\r\nAES-128-GCM,16,100,100\r\n");

        CommandRun done = run("enrol --credentials", file, "--calibration", times, invitation);
        assertThat(done.out()).as(done.err()).startsWith("Enrolled as pi.");
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(DeviceProfile.parse(Json.write(admin().get("devices/pi").get("profile"))))
                .isEqualTo(ProfileFormat.running(DeviceProfile.detect(), Implementation.UNKNOWN));
        assertThat(admin().get("evidence").toString()).contains("id=pi");
        PrisecMqtt.connect(
                        gateway.mqttUrl(),
                        Credentials.read(Files.readAllBytes(file)),
                        MqttOptions.defaults().withCertificateAuthority(Files.readString(certificate.file)))
                .close();
        assertThat(stateOf("pi")).isEqualTo("COMPLETE");

        String first = Files.readString(file);
        CommandRun again = run("enrol --credentials", file, invitation);
        assertThat(again.status()).isEqualTo(1);
        assertThat(again.err()).contains("LOGIN_REFUSED", "wrong, used or expired");
        assertThat(file.getParent().toFile().list()).containsExactly("pi.json");

        assertThat(run("enrol --credentials", file, invite("pi").text("invitation"))
                        .status())
                .isZero();
        assertThat(directory.resolve("new/pi.json.old1")).hasContent(first);
    }

    @Test
    void nothingSpendsTheCodeUnlessTheGatewayIsTrustedAndTheFileCanBeWritten() throws Exception {
        Fields issued = invite("wary");
        String invitation = issued.text("invitation");
        String code = issued.text("code");
        Path file = directory.resolve("wary.json");
        Path text = Files.writeString(directory.resolve("text"), "no table");
        String otherCertificate = invitation.replace(issued.text("fingerprint"), "ab".repeat(32));
        Map.of(
                        List.of(file, otherCertificate), "does not have the fingerprint",
                        List.of(file, "--url", gateway.httpUrl(), code), "not from a CA",
                        List.of(file, code), "expected an invitation",
                        List.of(file, "--url", gateway.httpUrl(), invitation), "--url",
                        List.of(file, "--calibration", text, invitation), text.toString(),
                        List.of(directory, invitation), "it is not a file",
                        List.of(text.resolve("wary.json"), invitation), "cannot be written",
                        List.of(directory.resolve("n".repeat(254)), invitation), "cannot be written")
                .forEach((arguments, fault) -> assertThat(
                                run("enrol --credentials", arguments.toArray()).err())
                        .contains(fault)
                        .doesNotContain(code));
        assertThat(directory.toFile().list()).containsExactly("text");

        String typed = code.toLowerCase(Locale.ROOT).replace('-', ' ');
        CommandRun done = run(
                "enrol " + typed + " --profile esp32 --url " + gateway.httpUrl() + " --ca",
                certificate.file,
                "--credentials",
                file);
        assertThat(done.status()).as(done.err()).isZero();
        assertThat(admin().get("devices/wary").get("profile")).isEqualTo("esp32");
    }

    @Test
    void theFingerprintIsTheCertificatesAlsoInAResumedSessionAndServesForAnyName() throws Exception {
        String base64 = Files.readString(certificate.file).replaceAll("-----.*-----", "");
        String expected = HexFormat.of()
                .formatHex(MessageDigest.getInstance("SHA-256")
                        .digest(Base64.getMimeDecoder().decode(base64)));
        Tls shared = trust();
        Fields issued = invite("named");
        for (int connection = 0; connection < 3; connection++) {
            issued = Fields.of(new RemoteGateway(gateway.httpUrl(), gateway.adminToken(), shared)
                    .post("devices/named/enrolment", ""));
            assertThat(issued.text("fingerprint")).isEqualTo(expected);
        }

        Enrolment byName = Enrolment.of(gateway.httpUrl().replace("127.0.0.1", "localhost"), issued.text("code"));
        assertThatThrownBy(byName.withCertificateAuthority(Files.readString(certificate.file))::enrol)
                .hasFieldOrPropertyWithValue("reason", Reason.UNREACHABLE)
                .hasMessageContaining("another host");
        assertThat(Credentials.parse(byName.withFingerprint(expected).enrol()).device())
                .isEqualTo("named");
    }

    @ParameterizedTest
    @CsvSource({"0,OUTCOME_UNKNOWN", "502,OUTCOME_UNKNOWN", "201,OUTCOME_UNKNOWN", "307,UNREACHABLE", "200,UNREACHABLE"
    })
    void theCodeIsSentOnceWhateverAProxyMakesOfIt(int status, Reason reason) throws IOException {
        AtomicInteger requests = new AtomicInteger();
        HttpServer proxy = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        proxy.createContext("/", exchange -> {
            requests.incrementAndGet();
            exchange.getRequestBody().readAllBytes();
            if (status != 0) {
                exchange.getResponseHeaders().add("Location", "/elsewhere");
                exchange.sendResponseHeaders(status, 0);
                exchange.getResponseBody().write("<html>".getBytes(UTF_8));
            }
            exchange.close();
        });
        proxy.start();
        try {
            Enrolment enrolment =
                    Enrolment.of("http://127.0.0.1:" + proxy.getAddress().getPort(), "code");
            assertThatThrownBy(enrolment::enrol).hasFieldOrPropertyWithValue("reason", reason);
            assertThat(requests).hasValue(1);
        } finally {
            proxy.stop(0);
        }
    }

    private static Fields invite(String device) throws IOException {
        admin().put("devices/" + device, "{\"profile\": \"auto\"}");
        return Fields.of(admin().post("devices/" + device + "/enrolment", ""));
    }

    private static Object stateOf(String device) throws IOException {
        return admin().get("devices/" + device + "/enrolment").get("state");
    }

    private static RemoteGateway admin() throws IOException {
        return new RemoteGateway(gateway.httpUrl(), gateway.adminToken(), trust());
    }

    private static Tls trust() throws IOException {
        return Tls.PLATFORM.trusting(Files.readString(certificate.file));
    }
}
