package org.ubipri.prisec.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;

/**
 * The real gateway with its broker, on free ports of the loopback address and in a temporary directory. It has its own
 * class loader, so the application sees none of its libraries. A method throws {@link InvalidInputException} if the
 * gateway refuses its arguments. Thread-safe.
 */
public final class InProcessGateway implements AutoCloseable {
    private static final byte[] NO_BODY = {};

    private final Path directory;
    private final Map<String, Path> credentialsFiles = new TreeMap<>();
    private final List<PrisecClient> clients = new ArrayList<>();
    private volatile IsolatedGateway gateway;

    /** Null while the gateway is stopped. */
    private @Nullable AdminCalls admin;

    private InProcessGateway(Path directory) {
        this.directory = directory;
        this.gateway = launch(0, 0, 0);
        this.admin = new AdminCalls(gateway);
    }

    /** Applies a site file in YAML or JSON, and issues credentials to its devices. */
    public static InProcessGateway start(Path siteFile) {
        try {
            return start(siteFile.toString(), Files.readAllBytes(siteFile));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read the site file " + siteFile.toAbsolutePath(), e);
        }
    }

    static InProcessGateway start(String siteName, byte[] site) {
        Path directory = temporaryDirectory();
        InProcessGateway started;
        try {
            started = new InProcessGateway(directory);
        } catch (RuntimeException e) {
            delete(directory);
            throw e;
        }
        try {
            started.apply(siteName, site);
            return started;
        } catch (RuntimeException e) {
            started.close();
            throw e;
        }
    }

    public String mqttUrl() {
        return gateway.mqttUrl();
    }

    public String coapUrl() {
        return gateway.coapUrl();
    }

    /** For the REST routes that have no method here. */
    public String httpUrl() {
        return gateway.httpUrl();
    }

    /** A token with every scope. */
    public String adminToken() {
        return gateway.adminToken();
    }

    /** The file with the credentials of one of the site's devices. It is deleted when the gateway is closed. */
    public synchronized Path credentialsFile(String device) {
        Path file = credentialsFiles.get(device);
        if (file == null) {
            throw new InvalidInputException("the site file gave no credentials to a device " + Text.quote(device) + "; "
                    + Names.advice(device, credentialsFiles.keySet()));
        }
        return file;
    }

    public Credentials credentials(String device) {
        try {
            return Credentials.read(Files.readAllBytes(credentialsFile(device)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A new MQTT client of one of the site's devices. It is closed with the gateway, unless the test closes it first. */
    public synchronized PrisecClient connect(String device) {
        PrisecClient client = PrisecMqtt.connect(mqttUrl(), credentials(device));
        clients.add(client);
        return client;
    }

    /** A user has entered or changed level, and their devices with them. */
    public void putUserLevel(String environment, String user, AccessLevel level) {
        call("PUT", AdminCalls.route("environments/%s/users/%s", environment, user), bodyOf(level));
    }

    /** A user has left. */
    public void deleteUserLevel(String environment, String user) {
        call("DELETE", AdminCalls.route("environments/%s/users/%s", environment, user), NO_BODY);
    }

    /** Gives one device a level of its own, which counts before its owner's. */
    public void putDeviceLevel(String environment, String device, AccessLevel level) {
        call("PUT", AdminCalls.route("environments/%s/devices/%s", environment, device), bodyOf(level));
    }

    /** The device has its owner's level again, if any. */
    public void deleteDeviceLevel(String environment, String device) {
        call("DELETE", AdminCalls.route("environments/%s/devices/%s", environment, device), NO_BODY);
    }

    /** From now on the device's login is refused. */
    public void revokeCredentials(String device) {
        call("DELETE", AdminCalls.route("devices/%s/credentials", device), NO_BODY);
    }

    /** Begins an outage, which lasts until {@link #restart}. */
    public synchronized void stop() {
        if (admin != null) {
            admin = null;
            gateway.stop();
        }
    }

    /** Stops the gateway if it runs, and starts it on the same ports and data. */
    public synchronized void restart() {
        if (!Files.exists(directory)) {
            throw new IllegalStateException("the gateway has been closed; start another");
        }
        stop();
        gateway = launch(portOf(httpUrl()), portOf(mqttUrl()), portOf(coapUrl()));
        admin = new AdminCalls(gateway);
    }

    /** Closes the clients from {@link #connect}, stops the gateway and deletes its data. */
    @Override
    public synchronized void close() {
        clients.forEach(PrisecClient::close);
        clients.clear();
        stop();
        if (Files.exists(directory)) {
            delete(directory);
        }
    }

    private IsolatedGateway launch(int httpPort, int mqttPort, int coapPort) {
        return IsolatedGateway.start(Map.of(
                "prisec.data", directory.resolve("data").toString(),
                "prisec.http-port", String.valueOf(httpPort),
                "prisec.mqtt-port", String.valueOf(mqttPort),
                "prisec.coap-port", String.valueOf(coapPort)));
    }

    private synchronized void apply(String siteName, byte[] site) {
        try {
            Map<?, ?> report = (Map<?, ?>) requireNonNull(Json.parse(call("POST", "site?credentials=true", site)));
            for (Object issued : (List<?>) requireNonNull(report.get("credentials"))) {
                Path file = Files.createTempFile(directory, "credentials", ".json");
                credentialsFiles.put(Fields.of(issued).text("device"), Files.writeString(file, Json.write(issued)));
            }
        } catch (InvalidInputException e) {
            throw new InvalidInputException(siteName, e.problem());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized String call(String method, String route, byte[] body) {
        if (admin == null) {
            throw new IllegalStateException("the gateway is stopped; restart it first");
        }
        return admin.call(method, route, body);
    }

    private static byte[] bodyOf(AccessLevel level) {
        return Json.write(Map.of("level", level.name())).getBytes(UTF_8);
    }

    private static int portOf(String url) {
        return URI.create(url).getPort();
    }

    private static Path temporaryDirectory() {
        try {
            return Files.createTempDirectory("prisec-test");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void delete(Path directory) {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
