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
    /** The relay's will is on this topic, so it never comes from the sealed side. */
    boolean isAvailability(String topic) {
        return availability != null && availability.topic().equals(topic);
    }

    /** Whether a message from the plain side is to be sealed. */
    boolean seals(PlainMessage message) {
        if (availability != null && isAvailability(message.topic())) {
            return availability.isCopied();
        }
        // A stored value may be the relay's own copy, and out of date.
        return message.kind() != PlainMessage.Kind.STORED || !opened.match(message.topic());
    }
}
