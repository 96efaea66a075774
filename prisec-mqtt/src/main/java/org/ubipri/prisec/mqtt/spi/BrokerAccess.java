package org.ubipri.prisec.mqtt.spi;

import static java.util.Objects.requireNonNull;

import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;

/** What a URL and {@link MqttOptions} say about a broker, for PRISEC's other modules. The options have no getters. */
public record BrokerAccess(Endpoint endpoint, String prefix) {
    private static volatile @Nullable BiFunction<String, MqttOptions, BrokerAccess> reader;

    public static void readOptionsWith(BiFunction<String, MqttOptions, BrokerAccess> function) {
        reader = function;
    }

    public static BrokerAccess of(String url, MqttOptions options) {
        return requireNonNull(reader).apply(url, options);
    }
}
