package org.ubipri.prisec.keys.spi.store;

import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.ubipri.prisec.keys.spi.site.Device;

/** Every device in the order of their ids, read a page at a time, so that a large site is never in memory whole. */
public final class AllDevices implements Iterator<Device> {
    private static final int AT_A_TIME = 500;

    private final SiteRecords records;
    private Iterator<Device> page = Collections.emptyIterator();
    private String lastId = "";

    private AllDevices(SiteRecords records) {
        this.records = records;
    }

    /** Use it up within the transaction. */
    public static Iterable<Device> in(SiteRecords records) {
        return () -> new AllDevices(records);
    }

    @Override
    public boolean hasNext() {
        if (!page.hasNext()) {
            page = records.devices(lastId, AT_A_TIME).iterator();
        }
        return page.hasNext();
    }

    @Override
    public Device next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        Device device = page.next();
        lastId = device.id();
        return device;
    }
}
