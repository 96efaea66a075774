/** Statements, rows and stored counters, which are the same in both databases. */
package org.ubipri.prisec.gateway.storage.sql;
