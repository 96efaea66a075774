/** Reads, writes and detects device profiles. */
package org.ubipri.prisec.selection.internal.profile;
