/** Serves the console's files, whose sources are in {@code prisec-console}. */
package org.ubipri.prisec.gateway.console;
