package org.ubipri.prisec.gateway.broker.queues;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Counts what the quotas refuse, and reports it in the log and the audit trail once an hour for each device.
 * Thread-safe.
 */
public final class QuotaAlarms {
    /** Outside the broker's package, whose warnings are throttled by kind, so that one device would hide the next. */
    static final String LOG_NAME = "org.ubipri.prisec.gateway.Quotas";

    private static final Logger LOG = LoggerFactory.getLogger(LOG_NAME);
    private static final Duration BETWEEN_ALARMS = Duration.ofHours(1);
    private static final int REMEMBERED = 10_000;

    public enum Quota {
        RETAINED,
        QUEUED,
        SUBSCRIPTIONS
    }

    private record Subject(Quota quota, String device) {}

    private final LinkService service;
    private final Executor background;
    private final Map<Quota, Counter> counters = new EnumMap<>(Quota.class);
    private final Map<Subject, Long> raisedAt = new LruMap<>(REMEMBERED);

    public QuotaAlarms(LinkService service, MeterRegistry meters, Executor background) {
        this.service = service;
        this.background = background;
        for (Quota quota : Quota.values()) {
            counters.put(
                    quota,
                    Counter.builder("prisec.broker.over.quota")
                            .description(
                                    "Messages and subscriptions that the embedded broker refused for a device's quota")
                            .tag("quota", quota.name().toLowerCase(Locale.ROOT))
                            .register(meters));
        }
    }

    /** {@code why} says which limit was reached, and what to do about it. */
    public void raise(Quota quota, String device, String why) {
        requireNonNull(counters.get(quota)).increment();
        if (isDue(new Subject(quota, device))) {
            LOG.warn("Device {} is over its quota: {}", device, why);
            background.execute(() -> record(quota, device, why));
        }
    }

    private synchronized boolean isDue(Subject subject) {
        Long last = raisedAt.get(subject);
        boolean due = last == null || System.nanoTime() - last >= BETWEEN_ALARMS.toNanos();
        if (due) {
            raisedAt.put(subject, System.nanoTime());
        }
        return due;
    }

    private void record(Quota quota, String device, String why) {
        try {
            service.overQuota(device, quota + "_QUOTA", why);
        } catch (RuntimeException e) {
            LOG.debug("The audit trail could not be written", e);
        }
    }
}
