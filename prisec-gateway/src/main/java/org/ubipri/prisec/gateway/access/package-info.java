/** Who has which level and can read what: views across devices, levels, channels and keys, which change nothing. */
package org.ubipri.prisec.gateway.access;
