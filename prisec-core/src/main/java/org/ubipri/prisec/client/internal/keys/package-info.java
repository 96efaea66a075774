/** The keys that a client holds, their leases, and the requests that fetch and renew them. */
package org.ubipri.prisec.client.internal.keys;
