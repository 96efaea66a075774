package org.ubipri.prisec.gateway.storage.trail;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.gateway.storage.sql.Sql;

/** Makes a head from the rows, for a trail that has none to go on from. */
final class TrailScan {
    private final Sql sql;
    private final TrailKeys keys;
    private TrailHead head = TrailHead.EMPTY;

    private TrailScan(Sql sql, TrailKeys keys) {
        this.sql = sql;
        this.keys = keys;
    }

    /** Tags the events of a release that had no chains, as they are now. */
    static TrailHead tagAll(Sql sql, TrailKeys keys) {
        TrailScan scan = new TrailScan(sql, keys);
        StoredEvent.forEachPage(sql, scan::tag);
        return scan.result();
    }

    /** Has each chain span the authentic events that are left of it. It tags nothing. */
    static TrailHead salvage(Sql sql, TrailKeys keys) {
        TrailScan scan = new TrailScan(sql, keys);
        StoredEvent.forEachPage(
                sql, page -> page.forEach(row -> keys.authenticate(row).ifPresent(scan::take)));
        return scan.result();
    }

    private void tag(List<StoredEvent> page) {
        List<Object[]> tags = new ArrayList<>();
        for (StoredEvent stored : page) {
            ChainedEvent event = keys.chain(stored.row(), head);
            head = head.appended(event);
            tags.add(new Object[] {event.chainTag(), event.row().id()});
        }
        sql.updateEach("UPDATE events SET chain_tag = ? WHERE id = ?", tags);
    }

    private void take(ChainedEvent event) {
        if (head.end(event.category()).equals(EventRef.NONE)) {
            head = head.withChain(event.category(), event.previous(), event.previous());
        }
        head = head.appended(event);
    }

    private TrailHead result() {
        return head.withIds(head.lastId(), head.lastId());
    }
}
