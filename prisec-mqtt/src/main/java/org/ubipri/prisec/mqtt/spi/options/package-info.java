/** The values that describe a connection: the broker's address, the login, the session, the will and the limits. */
@ModuleApi
package org.ubipri.prisec.mqtt.spi.options;

import org.ubipri.prisec.spi.ModuleApi;
