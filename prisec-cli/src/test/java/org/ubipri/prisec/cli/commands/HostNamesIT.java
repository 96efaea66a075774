package org.ubipri.prisec.cli.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.cli.testing.ServeProcess;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.Pki;
import org.ubipri.prisec.gateway.testing.PostgresServer;

/** Names that curl takes, in each address of a gateway. A hosts file of the test's own puts them all on loopback. */
class HostNamesIT {
    @TempDir
    static Path directory;

    @AutoClose
    static ServeProcess gateway;

    static int port;

    /** The gateway is on ::1 and PostgreSQL on 127.0.0.1, so neither is at the first address of its name. */
    @BeforeAll
    static void serveOnIpv6() throws Exception {
        Pki pki = new Pki(directory);
        Files.writeString(pki.file("leaf.ext"), "subjectAltName=DNS:home_gateway_1,DNS:both,IP:::1\n");
        pki.issue("server", Pki.EC, "ca", 2);
        Files.writeString(pki.file("hosts"), """
                127.0.0.1 localhost both
                ::1 home_gateway_1 home_gateway_1. home_gateway_2 both
                127.0.0.2 home_db_1
                127.0.0.1 home_db_1
                """);
        Files.copy(Path.of("../examples/site.yaml"), pki.file("site.yaml"));
        String database = PostgresServer.shared().newSite().replace("127.0.0.1", "home_db_1") + "&sslmode=disable";
        gateway = new ServeProcess(
                directory,
                Map.of("JDK_JAVA_OPTIONS", "-Djdk.net.hosts.file=hosts"),
                ("--bind home_gateway_1 --tls-cert server.crt --tls-key server.key --database " + database).split(" "));
        port = URI.create(gateway.httpUrl()).getPort();
        prisec("apply site.yaml --ca ca.crt --credentials-dir . --url " + gateway.httpUrl())
                .exits(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"home_gateway_1", "home_gateway_1.", "both", "[::1]", "[::1%251]"})
    void exportReachesIt(String host) throws Exception {
        assertThat(export(host).exits(0).out()).contains("phone");
    }

    @Test
    void aWrongNameIsToldFromAnUnknownOne() throws Exception {
        assertThat(export("home_gateway_2").exits(1).err()).contains("certificate is for another host");
        assertThat(export("home_gateway_3").exits(1).err()).contains("'home_gateway_3' is unknown");
    }

    @ParameterizedTest
    @ValueSource(strings = {"home_gateway_1", "home_gateway_1."})
    void curlReachesIt(String host) throws Exception {
        List<String> curl = new ArrayList<>(List.of(Mosquitto.program("curl").toString()));
        curl.addAll(List.of("-sSf --noproxy * --cacert ca.crt --connect-to ::[::1]: https://%s:%d/actuator/health"
                .formatted(host, port)
                .split(" ")));

        assertThat(new Program(directory, Map.of(), curl).exits(0).out()).contains("UP");
    }

    @ParameterizedTest
    @ValueSource(strings = {"both", "[::]"})
    void coapReachesIt(String host) throws Exception {
        prisec("publish --credentials phone.json --topic home/lock/commands --message open --timeout 60 --url"
                        + " coap://" + host + ":"
                        + URI.create(gateway.coapUrl()).getPort())
                .exits(0);
    }

    private static Program export(String host) throws IOException {
        return prisec("export --ca ca.crt --url https://" + host + ":" + port);
    }

    private static Program prisec(String words) throws IOException {
        List<String> command = new ArrayList<>(Program.PRISEC);
        command.add(1, "-Djdk.net.hosts.file=hosts");
        command.addAll(List.of(words.split(" ")));
        return new Program(directory, Map.of("PRISEC_TOKEN", gateway.adminToken()), command);
    }
}
