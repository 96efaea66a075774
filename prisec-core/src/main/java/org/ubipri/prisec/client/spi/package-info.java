/** Makes a client out of a transport. */
@ModuleApi
package org.ubipri.prisec.client.spi;

import org.ubipri.prisec.spi.ModuleApi;
