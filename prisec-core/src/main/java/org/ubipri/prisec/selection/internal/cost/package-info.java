/** What a suite costs at any payload size, from measured times or published figures. */
package org.ubipri.prisec.selection.internal.cost;
