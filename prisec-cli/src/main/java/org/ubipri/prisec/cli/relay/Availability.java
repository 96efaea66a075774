package org.ubipri.prisec.cli.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.mqtt.spi.options.Will;

/**
 * The retained value that says whether the relay runs. {@code will} is what says that it does not.
 *
 * @param online null if the topic is a program's own status, which the relay copies from the plain broker
 */
record Availability(Will will, byte @Nullable [] online) {
    static Availability of(String topic, String offline, @Nullable String online) {
        return new Availability(
                Will.checked(topic, offline.getBytes(UTF_8)), online == null ? null : online.getBytes(UTF_8));
    }

    String topic() {
        return will.topic();
    }

    boolean isCopied() {
        return online == null;
    }
}
