package org.ubipri.prisec.gateway.status;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.protocol.LinkRequest;

/**
 * Notes in memory when devices are heard from. What may change a device's need for attention is saved at the next
 * {@link #save}, and the rest only every few minutes, so a busy device costs no more writes than a quiet one. Thread-safe.
 */
public final class Sightings implements LinkService.Watcher, AutoCloseable {
    private static final Duration LONGEST_UNSAVED = Duration.ofMinutes(5);

    private final Map<String, Tracked> byDevice = new ConcurrentHashMap<>();
    private final StatusStore store;
    private final Duration silence;
    private final long saveMillis;

    /** {@code savedAt} is by {@link System#nanoTime}, and null while the store may be wrong about its attention. */
    private record Tracked(
            Sighting latest, Sighting saved, @Nullable Long savedAt) {}

    /** {@code silence} is how long a device may go unheard. */
    public Sightings(Database database, Duration silence) {
        this.store = new StatusStore(database);
        this.silence = silence;
        this.saveMillis = Math.min(LONGEST_UNSAVED.toMillis(), silence.toMillis() / 4);
    }

    @Override
    public void seen(String device, int batteryPercent) {
        int battery = LinkRequest.isBatteryKnown(batteryPercent) ? batteryPercent : Sighting.NO_BATTERY;
        note(device, new Sighting(System.currentTimeMillis(), 0, battery));
    }

    public void seen(String device) {
        seen(device, LinkRequest.UNKNOWN_BATTERY);
    }

    @Override
    public void happened(Event event) {
        String device = event.device();
        if (device != null && event.code().equals(Event.LOGIN_FAILED)) {
            note(device, new Sighting(0, System.currentTimeMillis(), Sighting.NO_BATTERY));
        } else if (device != null && event.code().equals("DEVICE_DELETED")) {
            byDevice.remove(device);
        }
    }

    /** Another gateway may have deleted the device, and a later one of that id must inherit nothing. */
    @Override
    public void loggedOut(String device) {
        byDevice.computeIfPresent(device, (same, known) -> new Tracked(known.latest(), known.saved(), null));
    }

    /** Saves all that is unsaved. */
    @Override
    public void close() {
        save(tracked -> true);
    }

    Duration silence() {
        return silence;
    }

    StatusStore store() {
        return store;
    }

    /** A connection is a sign of life too, since the broker closes one whose pings stop. */
    void heard(Map<String, Long> times) {
        long recent = System.currentTimeMillis() - saveMillis;
        times.forEach((device, time) -> {
            if (time > Math.max(recent, unsaved(device).lastSeen())) {
                note(device, new Sighting(time, 0, Sighting.NO_BATTERY));
            }
        });
    }

    /** What the store may not know yet. */
    Sighting unsaved(String device) {
        Tracked tracked = byDevice.get(device);
        return tracked == null ? Sighting.NONE : tracked.latest();
    }

    void save() {
        long now = System.nanoTime();
        save(tracked -> tracked.savedAt() == null || (now - tracked.savedAt()) / 1_000_000 >= saveMillis);
    }

    private synchronized void save(Predicate<Tracked> isDue) {
        Map<String, Sighting> due = new HashMap<>();
        byDevice.forEach((device, tracked) -> {
            if (!isDue.test(tracked)) {
                return;
            }
            if (tracked.latest().equals(tracked.saved())) {
                byDevice.remove(device, tracked);
            } else {
                due.put(device, tracked.latest());
            }
        });
        store.save(due);
        long now = System.nanoTime();
        due.forEach((device, saved) ->
                byDevice.computeIfPresent(device, (same, known) -> tracking(known.latest(), saved, now)));
    }

    private void note(String device, Sighting sighting) {
        byDevice.compute(
                device,
                (same, known) -> known == null
                        ? new Tracked(sighting, Sighting.NONE, null)
                        : tracking(known.latest().then(sighting), known.saved(), known.savedAt()));
    }

    private static Tracked tracking(Sighting latest, Sighting saved, @Nullable Long savedAt) {
        return new Tracked(latest, saved, latest.isFailing() == saved.isFailing() ? savedAt : null);
    }
}
