package org.ubipri.prisec.mqtt;

import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.SendWindows;
import org.ubipri.prisec.spi.ModuleApi;

/**
 * What a URL and {@link MqttOptions} say about a broker, for PRISEC's other modules. The options have no getters.
 *
 * @hidden
 */
@ModuleApi
@SuppressWarnings("InvalidBlockTag") // Javadoc has known @hidden since Java 9
public record BrokerAccess(Endpoint endpoint, String prefix) {
    /** For a key service, which takes none of the options that only a device has. */
    public static BrokerAccess of(String url, MqttOptions options) {
        if (options.session != null || options.will != null || options.qos == 0) {
            throw new InvalidInputException("a session, will or QoS 0 is for a device's client; leave it out here");
        }
        return new BrokerAccess(
                new Endpoint(
                        options.address(url),
                        options.login,
                        options.client.timeout(),
                        SendWindows.PACKETS,
                        options.connect),
                options.prefix);
    }
}
