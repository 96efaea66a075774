/** The commands that explain, measure and check suites with no gateway. */
package org.ubipri.prisec.cli.selection;
