package org.ubipri.prisec.keys.spi.serving;

import java.util.function.Consumer;

/** The way from the key service to devices, through a broker. Thread-safe. */
public interface Downlink {
    /** Never blocks. Tells {@code delivered} whether the broker got the frame. */
    void send(String topic, byte[] frame, Consumer<Boolean> delivered);

    boolean isUp();

    /** Whether the other services on this one's store use the same broker. Each request then reaches only one. */
    default boolean isShared() {
        return false;
    }
}
