/**
 * The embedded broker's sockets: TLS, WebSocket, limits on connections, and each client's packets on their way to and
 * from Artemis.
 */
package org.ubipri.prisec.gateway.broker.network;
