/** Small helpers for time, threads, caches and arithmetic that Android 5 lacks. */
@ModuleApi
package org.ubipri.prisec.spi.util;

import org.ubipri.prisec.spi.ModuleApi;
