/** Rules about peers that REST and the embedded broker share. */
package org.ubipri.prisec.gateway.peers;
