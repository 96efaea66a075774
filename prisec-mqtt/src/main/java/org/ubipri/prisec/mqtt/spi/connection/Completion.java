package org.ubipri.prisec.mqtt.spi.connection;

import org.ubipri.prisec.PrisecException;

/** Hears the outcome of a request exactly once: true if the broker agreed, and false if it refused or the connection ended. */
@FunctionalInterface
public interface Completion {
    void completed(boolean agreed);

    /** In place of {@link #completed}, when the broker will not take the packet. The failure says why. */
    default void refused(PrisecException failure) {
        completed(false);
    }
}
