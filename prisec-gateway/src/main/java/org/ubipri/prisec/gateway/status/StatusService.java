package org.ubipri.prisec.gateway.status;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.storage.sql.Select.Condition;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;

/** Answers for one device, for lists and for the metrics whether devices are alive. */
@Component
public final class StatusService {
    private final Sightings sightings;
    private final StatusStore store;
    private final Connections.Source connections;

    StatusService(Sightings sightings, Connections.Source connections) {
        this.sightings = sightings;
        this.store = sightings.store();
        this.connections = connections;
    }

    @Scheduled(fixedDelay = 5, timeUnit = TimeUnit.SECONDS)
    void save() {
        catchUp();
    }

    /** The status of each of these devices, without its last refusal. */
    public Map<String, Resource> describe(List<String> devices) {
        Connections connected = catchUp();
        Map<String, Sighting> saved = store.sightingsOf(devices);
        Map<Attention, Set<String>> needing = store.needing(devices, silentBefore());
        Map<String, Resource> statuses = new HashMap<>();
        for (String device : devices) {
            Sighting stored = saved.getOrDefault(device, Sighting.NONE);
            Sighting known = stored.then(sightings.unsaved(device));
            statuses.put(
                    device,
                    new Resource()
                            .with("lastSeen", timeOf(Math.max(stored.lastSeen(), known.lastSeen())))
                            .with("connected", connected.has(device))
                            .with("lastFailedLogin", timeOf(known.lastFailedLogin()))
                            .with("battery", known.battery() == Sighting.NO_BATTERY ? null : known.battery())
                            .with(
                                    "attention",
                                    needing.entrySet().stream()
                                            .filter(reason -> reason.getValue().contains(device))
                                            .map(Map.Entry::getKey)
                                            .toList()));
        }
        return statuses;
    }

    /** For the parameters {@code attention} and {@code connected} of a list, as SQL on the column {@code id}. */
    public List<Condition> filtersIn(Fields query) {
        List<Condition> filters = new ArrayList<>();
        query.optionalParsed("attention", name -> Names.find("reason", name, List.of(Attention.values()), Map.of()))
                .ifPresent(reason -> {
                    catchUp();
                    filters.add(new Condition(
                            "id IN (SELECT device FROM " + reason.rows() + ")", reason.values(silentBefore())));
                });
        query.optional("connected", query::flag).ifPresent(wanted -> filters.add(byConnection(wanted)));
        return filters;
    }

    public Map<Attention, Long> counts() {
        catchUp();
        return store.counts(silentBefore());
    }

    /** Null if that cannot be known. */
    public @Nullable Integer connectedCount() {
        Connections connected = connections.get();
        return connected.overMqtt().isPresent() ? connected.all().size() : null;
    }

    private Condition byConnection(boolean wanted) {
        Connections connected = connections.get();
        if (connected.overMqtt().isEmpty()) {
            throw new Problem(
                    Problem.Code.OUTSIDE_BROKER,
                    "an outside broker does not tell the gateway who is connected; filter by attention=SILENT instead");
        }
        Object devices = connected.all().toArray(String[]::new);
        return new Condition(wanted ? "id = ANY(?)" : "NOT (id = ANY(?))", List.of(devices));
    }

    private Connections catchUp() {
        Connections connected = connections.get();
        connected.overMqtt().ifPresent(sightings::heard);
        sightings.save();
        return connected;
    }

    private long silentBefore() {
        return System.currentTimeMillis() - sightings.silence().toMillis();
    }

    private static @Nullable Instant timeOf(long millis) {
        return millis == 0 ? null : Instant.ofEpochMilli(millis);
    }
}
