/** Selection as the key service, REST and the commands use it. */
@ModuleApi
package org.ubipri.prisec.selection.spi;

import org.ubipri.prisec.spi.ModuleApi;
