package org.ubipri.prisec.mqtt.spi.connection;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.mqtt.spi.options.Login;

/**
 * How to reach a broker.
 *
 * @param timeout how long each step of connecting may take
 * @param window how many packets may await the broker's answer on one connection, at most 30,000
 * @param hangUps the requests that the broker has hung up on, over all connections made with this endpoint
 */
public record Endpoint(
        BrokerAddress address,
        @Nullable Login login,
        Duration timeout,
        int window,
        ConnectOptions options,
        HangUpTracker hangUps) {
    public Endpoint(BrokerAddress address, @Nullable Login login, Duration timeout, int window) {
        this(address, login, timeout, window, ConnectOptions.DEFAULT);
    }

    public Endpoint(
            BrokerAddress address, @Nullable Login login, Duration timeout, int window, ConnectOptions options) {
        this(address, login, timeout, window, options, new HangUpTracker());
    }

    public Endpoint speaking(boolean mqtt5) {
        return new Endpoint(address.speaking(mqtt5), login, timeout, window, options, hangUps);
    }

    public int timeoutMillis() {
        return (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE);
    }
}
