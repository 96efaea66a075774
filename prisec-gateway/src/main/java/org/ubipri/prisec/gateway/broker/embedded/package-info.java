/** Starts, stops and restarts the embedded broker, and plugs PRISEC's routing and delivery into Artemis. */
package org.ubipri.prisec.gateway.broker.embedded;
