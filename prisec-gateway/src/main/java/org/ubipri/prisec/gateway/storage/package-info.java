/** The data directory, and in the packages below it the key service's store. Start at {@code database.Database}. */
package org.ubipri.prisec.gateway.storage;
