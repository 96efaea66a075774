/** The memory that large messages share, whichever way they come. */
package org.ubipri.prisec.gateway.memory;
