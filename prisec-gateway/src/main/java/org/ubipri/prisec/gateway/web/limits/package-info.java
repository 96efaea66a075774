/** Keeps one REST client from exhausting the connections, threads or memory of the gateway. */
package org.ubipri.prisec.gateway.web.limits;
