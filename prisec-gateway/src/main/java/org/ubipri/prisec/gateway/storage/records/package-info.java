/** The key service's tables, with their caches. */
package org.ubipri.prisec.gateway.storage.records;
