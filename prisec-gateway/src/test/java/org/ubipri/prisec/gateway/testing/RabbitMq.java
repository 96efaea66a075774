package org.ubipri.prisec.gateway.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Starts Debian's RabbitMQ with its MQTT plugin. Without the program a test is skipped, or fails where CI=true. */
public final class RabbitMq {
    public static final String USER = "user";
    public static final String PASSWORD = "secret";

    /** The login may neither read nor write a topic with this in it. */
    public static final String FORBIDDEN = "forbidden";

    private static final String DEFINITIONS = """
            {"vhosts": [{"name": "/"}],
             "users": [{"name": "%1$s", "password": "%2$s", "tags": ""}],
             "permissions": [{"user": "%1$s", "vhost": "/", "configure": ".*", "read": ".*", "write": ".*"}],
             "topic_permissions": [{"user": "%1$s", "vhost": "/", "exchange": "amq.topic",
                                    "read": "^(?!.*%3$s)", "write": "^(?!.*%3$s)"}]}
            """.formatted(USER, PASSWORD, FORBIDDEN);

    private RabbitMq() {}

    public static BrokerProcess start() {
        // The one on the path changes to the package's user and directories.
        Path server = Mosquitto.program("rabbitmq-server", "/usr/lib/rabbitmq/bin");
        Path epmd = Mosquitto.program("epmd");
        try {
            BrokerProcess broker = new BrokerProcess("rabbitmq");
            Map<String, String> environment = configure(broker.directory, broker.port);
            // Erlang's name server would otherwise start by itself, on every address, and stay.
            broker.start(with(environment, epmd.toString(), "-d"), "epmd running");
            broker.start(with(environment, server.toString()), "Server startup complete");
            return broker;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, String> configure(Path directory, int port) throws IOException {
        Path settings = Files.writeString(directory.resolve("rabbitmq.conf"), """
                listeners.tcp = none
                distribution.listener.interface = 127.0.0.1
                mqtt.listeners.tcp.1 = 127.0.0.1:%d
                load_definitions = %s
                """.formatted(
                        port, Files.writeString(directory.resolve("definitions.json"), DEFINITIONS)));
        Path plugins = Files.writeString(directory.resolve("plugins"), "[rabbitmq_mqtt].");
        return Map.of(
                "HOME", directory.toString(),
                "ERL_EPMD_ADDRESS", "127.0.0.1",
                "ERL_EPMD_PORT", Integer.toString(Mosquitto.freePort()),
                "RABBITMQ_DIST_PORT", Integer.toString(Mosquitto.freePort()),
                "RABBITMQ_NODENAME", "prisec@localhost",
                "RABBITMQ_CONFIG_FILE", settings.toString(),
                "RABBITMQ_ENABLED_PLUGINS_FILE", plugins.toString(),
                "RABBITMQ_MNESIA_BASE", directory.resolve("data").toString(),
                "RABBITMQ_LOG_BASE", directory.toString(),
                "RABBITMQ_LOGS", "-");
    }

    private static ProcessBuilder with(Map<String, String> environment, String... command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        return builder;
    }
}
