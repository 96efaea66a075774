/** The bytes on the wire: envelopes, the link's requests and replies, and hints. */
@ModuleApi
package org.ubipri.prisec.spi.protocol;

import org.ubipri.prisec.spi.ModuleApi;
