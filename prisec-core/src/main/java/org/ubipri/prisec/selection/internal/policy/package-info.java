/** The least strength for each level and place, and the suites that are denied or pinned. */
package org.ubipri.prisec.selection.internal.policy;
