package org.ubipri.prisec.mqtt.spi.connection;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a broker.
 *
 * @param timeout how long each step of connecting may take
 * @param window how many packets may await the broker's answer on one connection, at most 30,000
 * @param suspects what the connections that were made with it have learnt
 */
public record Endpoint(
        BrokerAddress address,
        @Nullable Login login,
        Duration timeout,
        int window,
        ConnectOptions options,
        Suspects suspects) {
    public Endpoint(BrokerAddress address, @Nullable Login login, Duration timeout, int window) {
        this(address, login, timeout, window, ConnectOptions.DEFAULT);
    }

    public Endpoint(
            BrokerAddress address, @Nullable Login login, Duration timeout, int window, ConnectOptions options) {
        this(address, login, timeout, window, options, new Suspects());
    }

    public Endpoint speaking(boolean mqtt5) {
        return new Endpoint(address.speaking(mqtt5), login, timeout, window, options, suspects);
    }

    int keepAliveSeconds() {
        return options.keepAliveSeconds();
    }

    public int timeoutMillis() {
        return (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE);
    }
}
