/** The benchmark evidence in device-profiles, read when a platform is first asked about. */
@ModuleApi
package org.ubipri.prisec.selection.spi.evidence;

import org.ubipri.prisec.spi.ModuleApi;
