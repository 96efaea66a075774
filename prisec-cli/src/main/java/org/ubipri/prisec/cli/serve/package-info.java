/** The commands that open a data directory: serve, and those that repair a stopped gateway. */
package org.ubipri.prisec.cli.serve;
