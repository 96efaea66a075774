/** Who may write and read what, with which suite, and if not why. */
@ModuleApi
package org.ubipri.prisec.keys.spi.access;

import org.ubipri.prisec.spi.ModuleApi;
