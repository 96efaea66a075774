/** Reads the files that settings and options name, and writes those that hold secrets. */
@ModuleApi
package org.ubipri.prisec.gateway.files;

import org.ubipri.prisec.spi.ModuleApi;
