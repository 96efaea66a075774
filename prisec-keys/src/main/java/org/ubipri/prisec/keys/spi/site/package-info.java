/** The site's model: environments, levels, devices and channels. */
@ModuleApi
package org.ubipri.prisec.keys.spi.site;

import org.ubipri.prisec.spi.ModuleApi;
