/** Observation (RFC 7641): CoAP clients' subscriptions, and the notifications that they are sent. */
package org.ubipri.prisec.gateway.coap.observe;
