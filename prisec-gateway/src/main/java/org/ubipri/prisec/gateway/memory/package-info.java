/** The memory that large messages share, whichever protocol carries them. */
package org.ubipri.prisec.gateway.memory;
