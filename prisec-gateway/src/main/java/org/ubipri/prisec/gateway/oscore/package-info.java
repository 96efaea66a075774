/** OSCORE (RFC 8613) between stock CoAP clients and the gateway. */
package org.ubipri.prisec.gateway.oscore;
