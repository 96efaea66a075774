package org.ubipri.prisec.gateway.telemetry;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.suite.Suite;

/** Counts and times what the key service does. Known series start at zero, so that a rate sees their first event. */
public final class KeyMeters implements LinkService.Watcher {
    private static final String WRITE = "WRITE";

    private final MeterRegistry registry;
    private final Timer requests;
    private final Timer checks;
    private final Map<Event.Type, Map<String, Counter>> eventsByCode = new EnumMap<>(Event.Type.class);
    private final Map<Suite, Counter> keySelections = new EnumMap<>(Suite.class);
    private final Map<Suite, Counter> restSelections = new EnumMap<>(Suite.class);

    public KeyMeters(MeterRegistry registry) {
        this.registry = registry;
        this.requests = timer("request", registry);
        this.checks = timer("check", registry);
        for (Suite suite : Suite.values()) {
            keySelections.put(suite, registerSelections(suite, "key"));
            restSelections.put(suite, registerSelections(suite, "rest"));
        }
        for (Event.Type type : Event.Type.values()) {
            eventsByCode.put(type, new ConcurrentHashMap<>());
        }
        for (Key.Cause cause : Key.Cause.values()) {
            counter(cause.revokes() ? Event.Type.REVOCATION : Event.Type.RETIREMENT, cause.name());
        }
        LinkReply.Refused.ON_THE_WIRE.forEach(reason -> counter(Event.Type.REFUSAL, reason.name()));
        counter(Event.Type.GRANT, WRITE);
        counter(Event.Type.GRANT, "READ");
        counter(Event.Type.DESTRUCTION, Key.Cause.AGE.name());
        counter(Event.Type.CHANGE, "LEVEL_SET");
    }

    @Override
    public void happened(Event event) {
        if (event.code().equals(Event.LOGIN_FAILED)) {
            // REST and the broker count their own.
            return;
        }
        counter(event.type(), event.code()).increment();
        Suite suite = event.suite();
        if (event.type() == Event.Type.GRANT && event.code().equals(WRITE) && suite != null) {
            requireNonNull(keySelections.get(suite)).increment();
        }
    }

    @Override
    public void answered(long nanos) {
        requests.record(nanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public void verified(long nanos) {
        checks.record(nanos, TimeUnit.NANOSECONDS);
    }

    public void selectedOverRest(Suite suite) {
        requireNonNull(restSelections.get(suite)).increment();
    }

    private Counter registerSelections(Suite suite, String source) {
        return Counter.builder("prisec.selections")
                .description("Suites chosen, for a new key or in answer to a question")
                .tags("suite", suite.toString(), "source", source)
                .register(registry);
    }

    private Counter counter(Event.Type type, String code) {
        return requireNonNull(eventsByCode.get(type)).computeIfAbsent(code, first -> register(type, code));
    }

    private Counter register(Event.Type type, String code) {
        Counter.Builder counter = switch (type) {
            case CHANGE -> described("prisec.changes", "Changes to the site").tag("change", code);
            case GRANT -> described("prisec.grants", "Keys handed out").tag("request", code);
            case REFUSAL -> described("prisec.refusals", "Requests refused").tag("reason", code);
            case RETIREMENT -> described("prisec.retirements", "Keys retired").tag("cause", code);
            case REVOCATION -> described("prisec.revocations", "Keys revoked").tag("cause", code);
            case DESTRUCTION -> described("prisec.destructions", "Keys destroyed");
        };
        return counter.register(registry);
    }

    private static Timer timer(String call, MeterRegistry registry) {
        return Timer.builder("prisec.link")
                .description("Answering a device's request, or checking an envelope from CoAP")
                .tag("call", call)
                .publishPercentileHistogram()
                .minimumExpectedValue(Duration.ofNanos(100_000))
                .register(registry);
    }

    private static Counter.Builder described(String name, String description) {
        return Counter.builder(name).description(description);
    }
}
