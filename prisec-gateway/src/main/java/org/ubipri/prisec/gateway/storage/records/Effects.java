package org.ubipri.prisec.gateway.storage.records;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;
import org.ubipri.prisec.keys.spi.store.Event;

/** What some transactions have done besides writing rows. It is dropped if they are undone, and else committed with them. */
public final class Effects {
    public final StaleEntries stale = new StaleEntries();

    /** The changes to the site, for the change log. */
    public final List<Event> changes = new ArrayList<>();

    /** The keys whose holders may have to be told. */
    public final List<Long> changedKeys = new ArrayList<>();

    /** The trail has one order, so without the whole site its events wait for the commit. */
    public final List<Event> deferredEvents = new ArrayList<>();

    private long deferredTime;

    /** As do the times to be saved, which all go in one row. 0 for none. */
    public long deferredTime() {
        return deferredTime;
    }

    void deferTime(long millis) {
        deferredTime = Math.max(deferredTime, millis);
    }

    public void addAll(Effects more) {
        stale.addAll(more.stale);
        changes.addAll(more.changes);
        changedKeys.addAll(more.changedKeys);
        deferredEvents.addAll(more.deferredEvents);
        deferTime(more.deferredTime);
    }
}
