package org.ubipri.prisec.cli.relay;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.mqtt.spi.client.ClientSetup;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.mqtt.spi.options.Login;

/** What goes from sealed to plain, what goes the other way, and the two brokers. */
record RelayPlan(
        Filters opened,
        Filters sealed,
        ClientSetup device,
        BrokerAddress plain,
        @Nullable Login plainLogin,
        ConnectOptions plainOptions,
        @Nullable Availability availability) {
    /** The relay writes this topic itself on each side, and does not relay it. */
    boolean isAvailability(String topic) {
        return availability != null && availability.topic().equals(topic);
    }
}
