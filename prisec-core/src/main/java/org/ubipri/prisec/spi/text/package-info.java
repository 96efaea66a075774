/** Reads and writes what people type and save: text, JSON, CSV, names, hosts and amounts. */
@ModuleApi
package org.ubipri.prisec.spi.text;

import org.ubipri.prisec.spi.ModuleApi;
