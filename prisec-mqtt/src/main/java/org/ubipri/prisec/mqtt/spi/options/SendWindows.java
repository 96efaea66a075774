package org.ubipri.prisec.mqtt.spi.options;

/** How many packets a device's client lets await the broker's answer. */
public final class SendWindows {
    /** Publications on a connection that PRISEC makes. */
    public static final int PUBLICATIONS = 256;

    /** All packets on such a connection. It leaves the link room beside a full window of publications. */
    public static final int PACKETS = 8 * PUBLICATIONS;

    /**
     * Publications on the application's Paho client. With the link's requests they take six of the ten places in flight
     * that Paho has by default, and the rest are the application's.
     */
    public static final int PAHO_PUBLICATIONS = 4;

    private SendWindows() {}
}
