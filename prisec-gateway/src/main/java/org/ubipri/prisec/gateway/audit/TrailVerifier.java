package org.ubipri.prisec.gateway.audit;

import java.util.Optional;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.trail.StoredEvent;
import org.ubipri.prisec.gateway.storage.trail.TrailWriter;

/** Reads the whole trail a page at a time, on a connection of its own, while events are added and pruned. */
@Component
final class TrailVerifier {
    private final Database database;

    TrailVerifier(Database database) {
        this.database = database;
    }

    long lastId() {
        return database.onTrail(TrailWriter::head).lastId();
    }

    /** The fault with the lowest id from {@code from} on. Callers take turns, so together they use one core at most. */
    synchronized Optional<Tampering> verify(long from) {
        ChainCheck check = database.onTrail(trail -> new ChainCheck(trail.copyOfKeys(), trail.head(), from));
        return database.browse(sql -> {
            // A head that is fetched after a page knows of all that was added to it or pruned from it.
            StoredEvent.forEachPage(sql, page -> check.accept(page, database.onTrail(TrailWriter::head)));
            return check.finish();
        });
    }
}
