package org.ubipri.prisec.gateway.testing;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.link.LinkService.Registration;
import org.ubipri.prisec.keys.spi.link.LinkService.Watcher;
import org.ubipri.prisec.keys.spi.site.TopicRights;
import org.ubipri.prisec.keys.spi.site.TopicSet;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Orphans;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** A key service whose rights, answers and failures the test sets. */
public final class ScriptedService implements LinkService {
    public final List<Watcher> watchers = new CopyOnWriteArrayList<>();
    public final AtomicInteger failedLogins = new AtomicInteger();
    public volatile Function<byte[], Optional<Answer>> answers = request -> Optional.empty();
    public volatile boolean failing;

    /** Its rights are not found until {@link #heldUp} completes. */
    public volatile String slowDevice = "";

    public final CompletableFuture<Void> heldUp = new CompletableFuture<>();

    private final Map<String, TopicRights> devices = new ConcurrentHashMap<>();

    public static String passwordOf(String device) {
        return "secret-of-" + device;
    }

    /** Enrols the device if it is new. */
    public void allow(String device, String write, String read) {
        devices.put(
                device,
                new TopicRights(
                        List.of(TopicSet.of(TopicFilter.parse(write))), List.of(TopicSet.of(TopicFilter.parse(read)))));
    }

    public void block(String device) {
        devices.put(device, TopicRights.NONE);
    }

    public void revoke(String device) {
        devices.remove(device);
        watchers.forEach(watcher -> watcher.loggedOut(device));
    }

    @Override
    public Optional<Answer> answer(byte[] request) {
        return answers.apply(request);
    }

    @Override
    public Optional<Registration> register(byte[] listenRequest) {
        return Optional.empty();
    }

    @Override
    public boolean verifies(String topic, byte[] envelope) {
        return false;
    }

    @Override
    public boolean admits(String device, String mqttPassword) {
        return devices.containsKey(device) && mqttPassword.equals(passwordOf(device));
    }

    @Override
    public TopicRights rightsOf(String device) {
        if (device.equals(slowDevice)) {
            heldUp.join();
        }
        if (failing) {
            throw new IllegalStateException("the store is down");
        }
        return devices.getOrDefault(device, TopicRights.NONE);
    }

    @Override
    public void repeatHints(BiConsumer<String, byte[]> hints) {}

    @Override
    public void watch(Watcher watcher) {
        watchers.add(watcher);
    }

    @Override
    public void answer(byte[] request, Callback<Optional<Answer>> callback) {
        callback.endWith(() -> answer(request));
    }

    @Override
    public Optional<Answer> answerOverMqtt(byte[] request) {
        return answer(request);
    }

    @Override
    public void verifies(String topic, byte[] envelope, Callback<Boolean> callback) {
        callback.endWith(() -> verifies(topic, envelope));
    }

    @Override
    public void loginFailed(String protocol, @Nullable String user, String address) {
        failedLogins.incrementAndGet();
    }

    @Override
    public void overQuota(String device, String code, String detail) {}

    @Override
    public Optional<String> writerOf(long keyId) {
        return Optional.empty();
    }

    @Override
    public Orphans orphansOf(Set<String> writers) {
        return (topic, writer) -> false;
    }

    @Override
    public DeviceLimits limits() {
        return DeviceLimits.DEFAULT;
    }
}
