/** Finds the keys and counters with which the gateway seals and opens for a device. */
package org.ubipri.prisec.keys.internal.custody;
