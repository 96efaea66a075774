/** The open database, and the one thread that runs its transactions and commits them in groups. */
package org.ubipri.prisec.gateway.storage.database;
