package org.ubipri.prisec.keys.spi.store;

import java.util.List;
import java.util.stream.Stream;
import org.ubipri.prisec.keys.spi.site.Device;

/** Every device in the order of their ids, read a page at a time, so that a large site is never in memory whole. */
public final class AllDevices {
    private static final int AT_A_TIME = 500;

    private AllDevices() {}

    /** Use it up within the transaction. */
    public static Iterable<Device> in(SiteRecords records) {
        return () -> Stream.iterate(
                        records.devices("", AT_A_TIME), page -> !page.isEmpty(), page -> after(page, records))
                .flatMap(List::stream)
                .iterator();
    }

    private static List<Device> after(List<Device> page, SiteRecords records) {
        return records.devices(page.get(page.size() - 1).id(), AT_A_TIME);
    }
}
