/** Makes a restored backup or an older database safe to serve, and repeats the revocations that it has lost. */
package org.ubipri.prisec.gateway.recovery;
