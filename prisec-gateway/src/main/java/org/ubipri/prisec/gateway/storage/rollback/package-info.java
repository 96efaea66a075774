/** Detects a database that has lost acknowledged commits, from files that are kept outside it. */
package org.ubipri.prisec.gateway.storage.rollback;
