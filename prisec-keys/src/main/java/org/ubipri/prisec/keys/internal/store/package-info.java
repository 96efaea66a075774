/** One transaction of the key service, and the store that lives in memory. */
package org.ubipri.prisec.keys.internal.store;
