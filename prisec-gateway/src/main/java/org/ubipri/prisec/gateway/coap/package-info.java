/**
 * The CoAP server and its routes: it answers link requests, and passes envelopes between CoAP and the MQTT broker byte
 * for byte.
 *
 * <p>Unless a class here or below says otherwise, it is used only on the one thread of the server's {@code CoapNode}.
 * Whatever can block goes to {@code CoapWorkers}, and its result comes back to that thread.
 */
package org.ubipri.prisec.gateway.coap;
