/** What differs between H2 and PostgreSQL: connecting, migrating, committing, and sharing among gateways. */
package org.ubipri.prisec.gateway.storage.engine;
