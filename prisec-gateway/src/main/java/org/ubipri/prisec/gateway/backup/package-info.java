/** Backups of a running gateway. */
package org.ubipri.prisec.gateway.backup;
