package org.ubipri.prisec.cli.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.ubipri.prisec.mqtt.spi.options.Will;

/** The retained value that says on both brokers whether the relay runs. {@code will} is what says that it does not. */
record Availability(Will will, byte[] online) {
    static Availability of(String topic, String offline, String online) {
        return new Availability(Will.checked(topic, offline.getBytes(UTF_8)), online.getBytes(UTF_8));
    }

    String topic() {
        return will.topic();
    }
}
