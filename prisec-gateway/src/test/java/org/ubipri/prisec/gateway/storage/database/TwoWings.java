package org.ubipri.prisec.gateway.storage.database;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.link.Clocks;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;

/** A site with the environments north and south, each with a channel of that name, and the gateways' stores on it. */
final class TwoWings implements AutoCloseable {
    static final int NO_BATTERY = LinkRequest.UNKNOWN_BATTERY;

    final AtomicLong skippedMillis = new AtomicLong();

    private final CloseStack opened = new CloseStack();
    private final Path directory;
    private final String url;
    private final MasterKeyFile masterKey;
    private int gateways;

    record Replica(Database database, KeyService service) {
        void setLevel(String environment, String device, AccessLevel level) {
            service.administerIn(
                    environment, "test", site -> site.levels().put(environment, Subject.device(device), level, null));
        }
    }

    /** One run of a device. */
    static final class Node {
        final DeviceSecrets secrets;
        private final AtomicLong sequence = new AtomicLong();

        Node(DeviceSecrets secrets) {
            this.secrets = secrets;
        }

        RequestHeader nextHeader() {
            return new RequestHeader(secrets.number(), 1, sequence.incrementAndGet());
        }

        /** Empty if the gateway ignores it. */
        CompletableFuture<Optional<LinkReply>> send(Replica to, RequestHeader header, LinkRequest request) {
            CompletableFuture<Supplier<Optional<LinkService.Answer>>> ended = new CompletableFuture<>();
            to.service().answer(secrets.linkCipher().sealRequest(header, request.encode()), ended::complete);
            return ended.thenApply(outcome -> outcome.get().map(answer -> {
                try {
                    return LinkReply.parse(request, secrets.linkCipher().openReply(header, answer.reply()));
                } catch (BadFrameException e) {
                    throw new AssertionError(e);
                }
            }));
        }

        CompletableFuture<LinkReply> send(Replica to, LinkRequest request) {
            return send(to, nextHeader(), request).thenApply(Optional::orElseThrow);
        }

        LinkReply ask(Replica to, LinkRequest request) {
            return send(to, request).orTimeout(1, MINUTES).join();
        }

        LinkRequest writeIn(String wing) {
            return new LinkRequest.Write(wing + "/" + secrets.device(), 0, NO_BATTERY, Abilities.TAGS);
        }

        LinkReply.Grant write(Replica to, String wing) {
            return (LinkReply.Grant) ask(to, writeIn(wing));
        }

        LinkReply renew(Replica to, long key) {
            return ask(to, new LinkRequest.Renew(key, NO_BATTERY));
        }
    }

    /** With no URL, the one gateway has H2. */
    TwoWings(Path directory, String url) throws IOException {
        this.directory = directory;
        this.url = url;
        this.masterKey = new MasterKeyFile(Files.writeString(directory.resolve("key"), "5a".repeat(32)));
    }

    Replica start() {
        return start(DeviceLimits.DEFAULT);
    }

    Replica start(DeviceLimits limits) {
        DataDirectory data = opened.push(DataDirectory.claim(directory.resolve("gateway-" + gateways++)));
        Database database = opened.push(Database.open(data, url, masterKey, new SimpleMeterRegistry()));
        Clocks system = Clocks.system();
        Clocks clocks =
                new Clocks(() -> system.steady().getAsLong() + skippedMillis.get(), system.monotonic(), system.wall());
        KeyService service = new KeyService(database, limits, clocks);
        service.administer("test", site -> {
            for (String wing : List.of("north", "south")) {
                site.putEnvironment(new Environment(wing, EnvironmentType.PRIVATE));
                site.putChannel(Channel.read(
                        wing,
                        Fields.of(Map.of(
                                "environment",
                                wing,
                                "topic",
                                wing + "/{writer}",
                                "kind",
                                "events",
                                "write",
                                "BASIC",
                                "read",
                                "GUEST"))));
            }
            return true;
        });
        return new Replica(database, service);
    }

    /** It has made a first request in each of its wings, since that notes its abilities, which takes the whole site. */
    static Node enrol(Replica on, String id, String... wings) {
        Node node = new Node(on.service().administer("test", site -> {
            site.putDevice(new Device(id, DeviceProfile.builtIn("esp32"), null, null, null));
            Stream.of(wings).forEach(wing -> site.levels().put(wing, Subject.device(id), AccessLevel.BASIC, null));
            return site.credentials().issue(id);
        }));
        Stream.of(wings).forEach(wing -> node.ask(on, new LinkRequest.Listen(wing + "/#", Abilities.TAGS)));
        return node;
    }

    static Consumer<Site> blocking(String device, String environment) {
        return site -> site.levels().put(environment, Subject.device(device), AccessLevel.BLOCKED, null);
    }

    @Override
    public void close() throws Exception {
        opened.closeAll();
    }
}
