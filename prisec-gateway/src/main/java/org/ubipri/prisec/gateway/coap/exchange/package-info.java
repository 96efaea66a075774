/** Requests and responses (RFC 7252), with the deduplication, threads, limits and meters that the whole server shares. */
package org.ubipri.prisec.gateway.coap.exchange;
