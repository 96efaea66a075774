package org.ubipri.prisec.cli;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.Gateway;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Each option is the Spring property of the same name under {@code prisec}, and is checked as that. */
@Command(
        name = "serve",
        description = "Runs the gateway: the key service, an MQTT broker, a CoAP server and the REST API.",
        footer = "%nEach option is also a Spring property and a variable: --http-port is prisec.http-port and"
                + " PRISEC_HTTP_PORT. The admin token is PRISEC_ADMIN_TOKEN, or is made and kept in DIR/admin-token.")
final class ServeCommand implements Callable<Integer> {
    private final Map<String, String> properties = new HashMap<>();

    @Spec
    private CommandSpec spec;

    @Option(names = "--data", paramLabel = "DIR", description = "Where the gateway keeps its data. Made if missing.")
    void data(String directory) {
        properties.put("prisec.data", directory);
    }

    @Option(names = "--bind", paramLabel = "ADDR", description = "The address to listen on. Default: 127.0.0.1.")
    void bind(String address) {
        properties.put("prisec.bind", address);
    }

    @Option(
            names = "--tls-cert",
            paramLabel = "FILE",
            description = "Serves HTTPS, mqtts:// and wss:// with this PEM certificate.")
    void tlsCertificate(String file) {
        properties.put("prisec.tls-cert", file);
    }

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, unless the same file has it.")
    void tlsKey(String file) {
        properties.put("prisec.tls-key", file);
    }

    @Option(names = "--allow-no-tls", description = "Lets --bind go beyond loopback without TLS.")
    void allowNoTls(boolean allowed) {
        properties.put("prisec.allow-no-tls", Boolean.toString(allowed));
    }

    @Option(
            names = "--http-port",
            paramLabel = "N",
            description = "Default: 8080, or 8443 with --tls-cert. 0 picks a free port.")
    void httpPort(String port) {
        properties.put("prisec.http-port", port);
    }

    @Option(names = "--coap-port", paramLabel = "N", description = "Default: 5683.")
    void coapPort(String port) {
        properties.put("prisec.coap-port", port);
    }

    @Option(
            names = "--mqtt-port",
            paramLabel = "N",
            description = "That of the embedded broker. Default: 1883, or 8883 with --tls-cert.")
    void mqttPort(String port) {
        properties.put("prisec.mqtt-port", port);
    }

    @Option(
            names = "--broker",
            paramLabel = "URL",
            description = "An outside broker, as mqtt://HOST:PORT, mqtts://, ws:// or wss://.")
    void broker(String url) {
        properties.put("prisec.broker", url);
    }

    @Option(names = "--broker-ca", paramLabel = "FILE", description = "The CA that its certificate is checked against.")
    void brokerCa(String file) {
        properties.put("prisec.broker-ca", file);
    }

    @Option(names = "--broker-cert", paramLabel = "FILE", description = "A client certificate for it, in PEM.")
    void brokerCertificate(String file) {
        properties.put("prisec.broker-cert", file);
    }

    @Option(names = "--broker-key", paramLabel = "FILE", description = "That certificate's private key.")
    void brokerKey(String file) {
        properties.put("prisec.broker-key", file);
    }

    @Option(names = "--broker-mqtt-version", paramLabel = "VERSION", description = "3.1.1 or 5. Default: 3.1.1.")
    void brokerVersion(String version) {
        properties.put("prisec.broker-mqtt-version", version);
    }

    @Option(
            names = "--broker-client-id",
            paramLabel = "ID",
            description = "The MQTT client id, and the start of further connections' ids. Default: random.")
    void brokerClientId(String id) {
        properties.put("prisec.broker-client-id", id);
    }

    @Option(names = "--broker-one-connection", description = "For a broker that allows a login only one connection.")
    void brokerOneConnection(boolean one) {
        properties.put("prisec.broker-one-connection", Boolean.toString(one));
    }

    @Option(names = "--broker-keep-alive", paramLabel = "SECONDS", description = "MQTT's keep-alive. Default: 30.")
    void brokerKeepAlive(String seconds) {
        properties.put("prisec.broker-keep-alive", seconds);
    }

    @Option(names = "--broker-user", paramLabel = "NAME", description = "The gateway's login there.")
    void brokerUser(String name) {
        properties.put("prisec.broker-user", name);
    }

    @Option(
            names = "--broker-password-file",
            paramLabel = "FILE",
            description = "Holds that login's password. Or set PRISEC_BROKER_PASSWORD.")
    void brokerPasswordFile(String file) {
        properties.put("prisec.broker-password-file", file);
    }

    @Option(
            names = "--database",
            paramLabel = "JDBC-URL",
            description = "PostgreSQL, which gateways can share, or H2. Default: H2 in DIR.")
    void database(String url) {
        properties.put("prisec.database", url);
    }

    @Option(
            names = "--master-key",
            paramLabel = "FILE",
            description =
                    "64 hex digits that stored keys are wrapped under. Default: DIR/master-key, made at first start.")
    void masterKey(String file) {
        properties.put("prisec.master-key", file);
    }

    /** Not a map, which picocli would split by rules of its own for quotes. */
    @Option(
            names = "--set",
            paramLabel = "NAME=VALUE",
            description = "Any Spring property, such as prisec.limits.audit-days=30. Repeatable.")
    private List<String> assignments = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        Map<String, String> set = new HashMap<>();
        for (String assignment : assignments) {
            String[] parts = assignment.split("=", 2);
            if (parts.length < 2) {
                throw new InvalidInputException("--set", "write it as NAME=VALUE");
            }
            set.put(parts[0], parts[1]);
        }
        Gateway gateway = Gateway.startWithProcessSettings(properties, set);
        Runtime.getRuntime().addShutdownHook(new Thread(gateway::close, "prisec-stop"));
        PrintWriter out = spec.commandLine().getOut();
        out.println("REST   " + gateway.httpUrl());
        out.println("MQTT   " + gateway.mqttUrl());
        out.println("CoAP   " + gateway.coapUrl());
        out.println("token  in " + gateway.adminTokenOrigin());
        out.println("The gateway is ready. Stop it with Ctrl-C.");
        Thread.currentThread().join();
        return Exit.SUCCESS;
    }
}
