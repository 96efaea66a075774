/** The queues on disk in which messages wait for CoAP observers. */
package org.ubipri.prisec.gateway.coap.queues;
