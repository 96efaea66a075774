package org.ubipri.prisec.gateway.storage;

import java.io.IOException;
import java.sql.SQLException;
import org.springframework.core.NestedExceptionUtils;

/** The data directory or the database cannot be used. The message holds no stored value. */
public class StoreException extends RuntimeException {
    public StoreException(String message) {
        super(message);
    }

    public StoreException(String message, Throwable cause) {
        super(message, cause);
    }

    /** A driver's own message may quote the row, so only its codes are told. */
    public static StoreException of(SQLException failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        String cause = root instanceof IOException && root.getMessage() != null
                ? root.getMessage()
                : "SQL state " + failure.getSQLState();
        return new StoreException("the database failed (" + cause + "); check its disk and its files", failure);
    }
}
