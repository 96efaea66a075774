/** The MQTT broker as the rest of the gateway sees it, whether it is embedded or outside. No Spring here or below. */
package org.ubipri.prisec.gateway.broker;
