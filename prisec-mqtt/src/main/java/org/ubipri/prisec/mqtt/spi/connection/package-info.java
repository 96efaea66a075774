/** An MQTT connection for the client and the gateway alike, reconnecting, and the checks that find out how a broker behaves. */
@ModuleApi
package org.ubipri.prisec.mqtt.spi.connection;

import org.ubipri.prisec.spi.ModuleApi;
