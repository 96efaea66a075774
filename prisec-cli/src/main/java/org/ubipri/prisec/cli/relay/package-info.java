/** Stands between sealed devices and a trusted broker whose clients know nothing of PRISEC. */
package org.ubipri.prisec.cli.relay;
