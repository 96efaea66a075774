package org.ubipri.prisec.keys;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.keys.internal.serving.BrokerLink;
import org.ubipri.prisec.keys.internal.serving.CoapLinkServer;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.link.Clocks;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.mqtt.BrokerAccess;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * The gateway's key service, with the same rules, inside your own process. It keeps everything in memory: keys and
 * credentials end with it. Repeating a change does nothing, and keys have followed a change when its method returns.
 * Each method throws {@link InvalidInputException}, and changes nothing, if its arguments do not fit. Thread-safe.
 */
public final class EmbeddedKeyService implements AutoCloseable {
    private static final String ACTOR = "application";
    private static final Duration LONGEST_STAY = Duration.ofSeconds(Integer.MAX_VALUE);

    private final KeyService service;
    private final ScheduledExecutorService sweeper =
            Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("prisec-keys"));
    private final List<Runnable> closers = new ArrayList<>();

    @SuppressWarnings("FutureReturnValueIgnored") // it runs until the executor is shut down
    private EmbeddedKeyService(Clocks clocks) {
        service = new KeyService(new MemoryStore(), DeviceLimits.DEFAULT, clocks);
        sweeper.scheduleWithFixedDelay(service::sweep, 1, 1, SECONDS);
    }

    /** An empty service under the default policy. No device reaches it until you serve it over MQTT or CoAP. */
    public static EmbeddedKeyService start() {
        return new EmbeddedKeyService(Clocks.system());
    }

    /** As {@link #start()}, on a clock of milliseconds that never goes back and runs through sleep. */
    public static EmbeddedKeyService start(LongSupplier elapsedMillis) {
        return new EmbeddedKeyService(Clocks.of(requireNonNull(elapsedMillis)));
    }

    /**
     * Answers the devices on an MQTT broker, and reconnects by itself. A broker must have only one key service.
     *
     * @param options the broker's login and certificates, and the topic prefix
     * @throws InvalidInputException if they name a session, a will or QoS 0
     * @throws PrisecException if the broker cannot be reached or refuses the login
     */
    public synchronized void serveMqtt(String url, MqttOptions options) {
        requireOpen();
        closers.add(BrokerLink.start(BrokerAccess.of(url, options), service)::close);
    }

    /**
     * Answers devices over CoAP. That gives them keys for direct requests; publishing needs a broker.
     *
     * @return the address that was bound, which tells the port when 0 was asked for
     * @throws PrisecException if the address is in use
     */
    public synchronized InetSocketAddress serveCoap(InetSocketAddress bind) {
        requireOpen();
        CoapLinkServer server = CoapLinkServer.start(bind, service);
        closers.add(server::close);
        return server.address();
    }

    /** Replaces the policy. */
    public void putPolicy(Policy policy) {
        administer(site -> site.putPolicy(policy));
    }

    /** Adds an environment, or changes its type. */
    public void putEnvironment(String id, EnvironmentType type) {
        administer(site -> site.putEnvironment(new Environment(id, requireNonNull(type))));
    }

    /** Adds or replaces a device. The JSON is that of {@code PUT /devices/ID}: {@code {"profile": "esp32"}} will do. */
    public void putDevice(String id, String json) {
        administer(site -> site.putDevice(Device.read(id, Fields.parse(json))));
    }

    /**
     * Removes a device with its credentials and its own levels, and takes it off the channels' lists, unless its id is
     * also a user's. A list that becomes empty admits nobody.
     */
    public void deleteDevice(String id) {
        administer(site -> site.deleteDevice(id));
    }

    /** Adds or replaces a channel. The JSON is that of {@code PUT /channels/ID}. */
    public void putChannel(String id, String json) {
        administer(site -> site.putChannel(Channel.read(id, Fields.parse(json))));
    }

    /** Removes a channel and revokes its keys. */
    public void deleteChannel(String id) {
        administer(site -> site.deleteChannel(id));
    }

    /** Returns new credentials as JSON, secrets and all, for {@code Credentials.parse}. Earlier ones are revoked. */
    public String issueCredentials(String device) {
        return Json.write(administer(site -> site.credentials().issue(device)).exposeAsDocument());
    }

    /** Ends a device's link, and the keys that it wrote or holds. */
    public void revokeCredentials(String device) {
        administer(site -> site.credentials().revoke(site.requireDevice(device).id()));
    }

    /** A user has entered or changed level, and their devices with them. */
    public void putUserLevel(String environment, String user, AccessLevel level) {
        putLevel(environment, Subject.user(user), level, null);
    }

    /**
     * Gives a level that ends by itself unless it is put again. The user's standing level then counts again. If that is
     * the same level it gets this end, unless it is {@code BLOCKED}.
     */
    public void putUserLevel(String environment, String user, AccessLevel level, Duration stay) {
        putLevel(environment, Subject.user(user), level, secondsOf(stay));
    }

    /** A user has left. It removes both a timed and a standing level. */
    public void deleteUserLevel(String environment, String user) {
        deleteLevel(environment, Subject.user(user));
    }

    /** Gives one device a level of its own, which counts before its owner's. */
    public void putDeviceLevel(String environment, String device, AccessLevel level) {
        putLevel(environment, Subject.device(device), level, null);
    }

    /** The device has its owner's level again, if any. */
    public void deleteDeviceLevel(String environment, String device) {
        deleteLevel(environment, Subject.device(device));
    }

    /** Stops answering. Devices keep the keys that they have until their leases end. */
    @Override
    public synchronized void close() {
        sweeper.shutdown();
        closers.forEach(Runnable::run);
        closers.clear();
    }

    private void putLevel(String environment, Subject subject, AccessLevel level, @Nullable Long seconds) {
        administer(site -> site.levels().put(environment, subject, requireNonNull(level), seconds));
    }

    /** A misspelt environment must not pass for a departure. */
    private void deleteLevel(String environment, Subject subject) {
        administer(site ->
                site.levels().delete(site.requireEnvironment(environment).id(), subject));
    }

    private static long secondsOf(Duration stay) {
        if (stay.compareTo(Duration.ofSeconds(1)) < 0) {
            throw new InvalidInputException("stay", "it must be at least a second");
        }
        return (stay.compareTo(LONGEST_STAY) < 0 ? stay : LONGEST_STAY).toMillis() / 1000;
    }

    private <T> T administer(Function<Site, T> change) {
        requireOpen();
        try {
            return service.administer(ACTOR, change);
        } catch (SiteException e) {
            throw new InvalidInputException(String.valueOf(e.getMessage()));
        }
    }

    private void requireOpen() {
        if (sweeper.isShutdown()) {
            throw new PrisecException(Reason.CLOSED, "the key service has been closed");
        }
    }
}
