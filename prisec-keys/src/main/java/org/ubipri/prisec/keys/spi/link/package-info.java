/** The key service as transports call it, and the limits on what a device may ask. */
@ModuleApi
package org.ubipri.prisec.keys.spi.link;

import org.ubipri.prisec.spi.ModuleApi;
