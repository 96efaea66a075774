package org.ubipri.prisec.gateway.storage;

/** The database lacks something that was acknowledged. The message is for the operator alone, and ends in a command. */
public final class OlderDatabaseException extends StoreException {
    OlderDatabaseException(String message) {
        super(message);
    }

    /** Strangers too get answers, so this names no path and no URL. */
    static StoreException forCallers() {
        return new StoreException(
                "the database is older than what has been acknowledged; the gateway's log says what to do");
    }
}
