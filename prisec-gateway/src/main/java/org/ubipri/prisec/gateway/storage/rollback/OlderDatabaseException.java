package org.ubipri.prisec.gateway.storage.rollback;

import org.ubipri.prisec.gateway.storage.StoreException;

/** The database lacks something that was acknowledged. The message is for the operator alone, and ends in a command. */
public final class OlderDatabaseException extends StoreException {
    OlderDatabaseException(String message) {
        super(message);
    }

    /** Unauthenticated callers get this too, so this names no path and no URL. */
    public static StoreException forCallers() {
        return new StoreException(
                "the database is older than what has been acknowledged; the gateway's log says what to do");
    }
}
