/** The gateway's MQTT client: its connections to a broker, and the subscriptions on them. */
package org.ubipri.prisec.gateway.broker.client;
