/** The {@code prisec} command. Only {@code serve} and {@code demo} start Spring, so the others answer at once. */
package org.ubipri.prisec.cli;
