/** Markers that every module uses. */
@ModuleApi
package org.ubipri.prisec.spi;
