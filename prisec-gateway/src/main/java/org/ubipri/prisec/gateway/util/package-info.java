/** Helpers for the gateway and the commands. */
@ModuleApi
package org.ubipri.prisec.gateway.util;

import org.ubipri.prisec.spi.ModuleApi;
