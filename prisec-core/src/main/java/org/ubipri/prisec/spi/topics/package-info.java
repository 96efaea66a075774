/** MQTT topics and filters, and the ids that appear in them. */
@ModuleApi
package org.ubipri.prisec.spi.topics;

import org.ubipri.prisec.spi.ModuleApi;
