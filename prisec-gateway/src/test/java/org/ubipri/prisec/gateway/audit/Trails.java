package org.ubipri.prisec.gateway.audit;

import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.trail.StoredEvent;

/** Verifies an audit trail for the tests of other packages. */
public final class Trails {
    private Trails() {}

    public static boolean isIntact(Database database) {
        return new TrailVerifier(database).verify(StoredEvent.FIRST_ID).isEmpty();
    }
}
