/** How many messages and requests cross real sockets, each beside a peer in the same run. */
package org.ubipri.prisec.bench.network;
