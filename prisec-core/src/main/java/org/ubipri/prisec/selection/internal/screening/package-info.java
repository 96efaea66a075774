/** The second step of selection: sets aside the suites that the policy or the device rules out. */
package org.ubipri.prisec.selection.internal.screening;
