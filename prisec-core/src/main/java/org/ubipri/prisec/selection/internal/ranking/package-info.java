/** The third step of selection: orders the remaining suites by what the studies say of their costs. */
package org.ubipri.prisec.selection.internal.ranking;
