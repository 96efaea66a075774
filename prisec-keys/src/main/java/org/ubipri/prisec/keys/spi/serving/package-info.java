/** Serves the link over MQTT and CoAP. */
@ModuleApi
package org.ubipri.prisec.keys.spi.serving;

import org.ubipri.prisec.spi.ModuleApi;
