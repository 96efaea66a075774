/** Sealing and opening over REST, for programs in any language. */
package org.ubipri.prisec.gateway.sealing;
