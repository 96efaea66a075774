/** A device's client on connections that PRISEC makes. Start with {@link org.ubipri.prisec.mqtt.spi.client.ClientSetup}. */
@ModuleApi
package org.ubipri.prisec.mqtt.spi.client;

import org.ubipri.prisec.spi.ModuleApi;
