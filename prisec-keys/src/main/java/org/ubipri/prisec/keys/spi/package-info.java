/** The key service, and the administration of its site. */
@ModuleApi
package org.ubipri.prisec.keys.spi;

import org.ubipri.prisec.spi.ModuleApi;
