/** What a client needs from MQTT or CoAP. */
@ModuleApi
package org.ubipri.prisec.spi.transport;

import org.ubipri.prisec.spi.ModuleApi;
