/** Sets a client up from its options, for callers that also need its transport. */
@ModuleApi
package org.ubipri.prisec.mqtt.spi;

import org.ubipri.prisec.spi.ModuleApi;
