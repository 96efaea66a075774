/** The format of a backup, and how one is written and loaded. */
package org.ubipri.prisec.gateway.storage.backup;
