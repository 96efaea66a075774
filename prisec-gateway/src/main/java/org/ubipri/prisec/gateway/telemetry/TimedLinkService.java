package org.ubipri.prisec.gateway.telemetry;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.link.LinkService.Answer;
import org.ubipri.prisec.keys.spi.link.LinkService.Registration;
import org.ubipri.prisec.keys.spi.link.LinkService.Watcher;
import org.ubipri.prisec.keys.spi.site.TopicRights;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Orphans;

/** Times what transports ask of the key service, with the wait for its commit. */
public final class TimedLinkService implements LinkService {
    private final LinkService service;
    private final Timer requests;
    private final Timer checks;

    public TimedLinkService(LinkService service, MeterRegistry registry) {
        this.service = service;
        this.requests = timer("request", registry);
        this.checks = timer("check", registry);
    }

    @Override
    public Optional<Answer> answer(byte[] request) {
        return timed(requests, () -> service.answer(request));
    }

    @Override
    public void answer(byte[] request, Callback<Optional<Answer>> callback) {
        service.answer(request, timedUntil(requests, callback));
    }

    @Override
    public Optional<Answer> answerOverMqtt(byte[] request) {
        return timed(requests, () -> service.answerOverMqtt(request));
    }

    @Override
    public Optional<Registration> register(byte[] listenRequest) {
        return timed(requests, () -> service.register(listenRequest));
    }

    @Override
    public boolean verifies(String topic, byte[] envelope) {
        return timed(checks, () -> service.verifies(topic, envelope));
    }

    @Override
    public void verifies(String topic, byte[] envelope, Callback<Boolean> callback) {
        service.verifies(topic, envelope, timedUntil(checks, callback));
    }

    @Override
    public boolean admits(String device, String mqttPassword) {
        return service.admits(device, mqttPassword);
    }

    @Override
    public void loginFailed(String protocol, @Nullable String user, String address) {
        service.loginFailed(protocol, user, address);
    }

    @Override
    public void overQuota(String device, String code, String detail) {
        service.overQuota(device, code, detail);
    }

    @Override
    public Optional<String> writerOf(long keyId) {
        return service.writerOf(keyId);
    }

    @Override
    public Orphans orphansOf(Set<String> writers) {
        return service.orphansOf(writers);
    }

    @Override
    public TopicRights rightsOf(String device) {
        return service.rightsOf(device);
    }

    @Override
    public void repeatHints(BiConsumer<String, byte[]> hints) {
        service.repeatHints(hints);
    }

    @Override
    public void watch(Watcher watcher) {
        service.watch(watcher);
    }

    @Override
    public DeviceLimits limits() {
        return service.limits();
    }

    private static <T> T timed(Timer timer, Supplier<T> call) {
        return requireNonNull(timer.record(call));
    }

    private static <T> Callback<T> timedUntil(Timer timer, Callback<T> callback) {
        long start = System.nanoTime();
        return outcome -> {
            timer.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
            callback.ended(outcome);
        };
    }

    private static Timer timer(String call, MeterRegistry registry) {
        return Timer.builder("prisec.link")
                .description("Answering a device's request, or checking an envelope from CoAP")
                .tag("call", call)
                .publishPercentileHistogram()
                .minimumExpectedValue(Duration.ofNanos(100_000))
                .register(registry);
    }
}
