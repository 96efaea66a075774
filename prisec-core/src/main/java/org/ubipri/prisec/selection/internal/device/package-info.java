/** What selection knows of a device: its processor, memory, power, radio and suites. */
package org.ubipri.prisec.selection.internal.device;
