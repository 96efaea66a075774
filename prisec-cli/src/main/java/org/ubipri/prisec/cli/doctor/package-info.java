/**
 * Tries an outside broker with the gateway's login. The checks use topics and client ids of their own, and each removes
 * what it stores, so a site can go on running.
 */
package org.ubipri.prisec.cli.doctor;
