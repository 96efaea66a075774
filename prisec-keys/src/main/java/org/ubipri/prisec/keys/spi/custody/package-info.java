/** Seals and opens for devices that cannot: REST callers, OSCORE clients and send-only nodes. */
@ModuleApi
package org.ubipri.prisec.keys.spi.custody;

import org.ubipri.prisec.spi.ModuleApi;
