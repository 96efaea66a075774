package org.ubipri.prisec.cli.serve;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.cli.options.BrokerFlags;
import org.ubipri.prisec.cli.options.ExitStatus;
import org.ubipri.prisec.gateway.Gateway;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Each option is the Spring property of the same name under {@code prisec}, and is checked as that. */
@Command(
        name = "serve",
        description = "Runs the gateway: the key service, an MQTT broker, a CoAP server and the REST API.",
        footer = "%nEach option is also a Spring property and a variable: --http-port is prisec.http-port and"
                + " PRISEC_HTTP_PORT. The first token is PRISEC_ADMIN_TOKEN, or is made and kept in DIR/admin-token.")
public final class ServeCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    /** Not a map, which picocli would split by rules of its own for quotes. */
    @Option(
            names = "--set",
            paramLabel = "NAME=VALUE",
            description = "Any Spring property, such as prisec.limits.audit-days=30. Repeatable.")
    private List<String> assignments = new ArrayList<>();

    @Spec
    void declareOptions(CommandSpec spec) {
        spec.addOption(option("--data", "DIR", "Where the gateway keeps its data. Made if missing."));
        spec.addOption(option("--bind", "ADDR", "The address to listen on. Default: 127.0.0.1."));
        spec.addOption(option("--tls-cert", "FILE", "Serves HTTPS, mqtts:// and wss:// with this PEM certificate."));
        spec.addOption(
                option("--tls-key", "FILE", "The certificate's private key, unless --tls-cert's file contains it."));
        spec.addOption(OptionSpec.builder("--allow-no-tls")
                .description("Allows a --bind address other than loopback without TLS.")
                .build());
        spec.addOption(option("--http-port", "N", "Default: 8080, or 8443 with --tls-cert. 0 picks a free port."));
        spec.addOption(option("--coap-port", "N", "Default: 5683."));
        spec.addOption(
                option("--mqtt-port", "N", "The embedded broker's port. Default: 1883, or 8883 with --tls-cert."));
        spec.addOption(option("--broker", "URL", "An outside broker, as mqtt://HOST:PORT, mqtts://, ws:// or wss://."));
        spec.addOption(
                option("--database", "JDBC-URL", "PostgreSQL, which gateways can share, or H2. Default: H2 in DIR."));
        spec.addOption(
                option(
                        "--master-key",
                        "FILE",
                        "A file of 64 hex digits, the key that encrypts stored keys. Default: DIR/master-key, made at first start."));
        spec.addOption(option(
                "--master-key-command", "COMMAND", "A shell command that prints that key, so that no file holds it."));
        spec.addMixin("broker", CommandSpec.forAnnotatedObject(new BrokerFlags()));
    }

    private static OptionSpec option(String name, String label, String description) {
        return OptionSpec.builder(name)
                .paramLabel(label)
                .type(String.class)
                .description(description)
                .build();
    }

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
        Map<String, String> properties = new HashMap<>();
        for (OptionSpec option : spec.commandLine().getParseResult().matchedOptions()) {
            if (!option.longestName().equals("--set")) {
                properties.put("prisec." + option.longestName().substring(2), Objects.toString(option.getValue(), ""));
            }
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
        return ExitStatus.SUCCESS;
    }
}
