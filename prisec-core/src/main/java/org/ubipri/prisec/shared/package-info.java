/** Sealing between programs that share a secret, with no gateway. Start with {@code SharedSecret}. */
package org.ubipri.prisec.shared;
