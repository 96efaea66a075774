package org.ubipri.prisec.gateway.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.broker.Broker;

/** A real gateway on free loopback ports, in a temporary directory that closing removes. */
public final class TestGateway extends Rest implements AutoCloseable {
    private final Path directory;
    private final Map<String, String> properties = new HashMap<>();
    private Gateway gateway;

    private TestGateway(Path directory, Map<String, String> extra) {
        this.directory = directory;
        properties.putAll(onFreePorts(directory));
        if (Boolean.getBoolean("test.postgres")) {
            properties.put("prisec.database", PostgresServer.shared().newSite());
        }
        properties.putAll(extra);
        gateway = Gateway.start(properties);
        properties.put("prisec.http-port", portOf(httpUrl()));
        properties.put("prisec.coap-port", portOf(coapUrl()));
        properties.put("prisec.mqtt-port", portOf(mqttUrl()));
    }

    public static TestGateway start() {
        return start(Map.of());
    }

    /** With further properties, such as {@code prisec.broker}. */
    public static TestGateway start(Map<String, String> extra) {
        try {
            return new TestGateway(Files.createTempDirectory("prisec-gateway"), extra);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Another gateway on this one's database and outside broker, with its master key. */
    public TestGateway startReplica() {
        return start(Map.of(
                "prisec.database", properties.get("prisec.database"),
                "prisec.broker", properties.get("prisec.broker"),
                "prisec.master-key", directory.resolve("master-key").toString()));
    }

    public static Map<String, String> onFreePorts(Path data) {
        return Map.of(
                "prisec.data", data.toString(),
                "prisec.http-port", "0",
                "prisec.coap-port", "0",
                "prisec.mqtt-port", "0");
    }

    public Path directory() {
        return directory;
    }

    @Override
    public String httpUrl() {
        return gateway.httpUrl();
    }

    public String mqttUrl() {
        return gateway.mqttUrl();
    }

    public Broker broker() {
        return gateway.broker();
    }

    public String coapUrl() {
        return gateway.coapUrl();
    }

    @Override
    public String adminToken() {
        return gateway.adminToken();
    }

    /** Stops the gateway until {@link #restart}. */
    public void stop() {
        gateway.close();
    }

    /** Stops the gateway if it runs, and starts it on the same directory and ports. */
    public void restart() {
        gateway.close();
        gateway = Gateway.start(properties);
    }

    @Override
    public void close() {
        gateway.close();
        FileSystemUtils.deleteRecursively(directory.toFile());
    }

    private static String portOf(String url) {
        return Integer.toString(URI.create(url).getPort());
    }
}
