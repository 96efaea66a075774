/** A plain MQTT 3.1.1 and 5 client, which knows nothing of keys or envelopes. */
@ModuleApi
package org.ubipri.prisec.mqtt.spi.connection;

import org.ubipri.prisec.spi.ModuleApi;
