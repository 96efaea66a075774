/** What the key service stores, and the interfaces that a database implements. */
@ModuleApi
package org.ubipri.prisec.keys.spi.store;

import org.ubipri.prisec.spi.ModuleApi;
