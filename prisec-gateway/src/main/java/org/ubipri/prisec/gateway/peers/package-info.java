/** Rules about network addresses and slow peers that REST and the embedded broker share. */
package org.ubipri.prisec.gateway.peers;
