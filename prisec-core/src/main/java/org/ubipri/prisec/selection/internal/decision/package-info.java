/** Runs the steps of selection, and explains the result. */
package org.ubipri.prisec.selection.internal.decision;
