/** What the client and the listeners share: retries, meters and the path of a rejection. */
package org.ubipri.prisec.spring.internal;
