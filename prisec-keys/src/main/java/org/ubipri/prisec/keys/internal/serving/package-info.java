/** Serves the link for the embedded key service, over CoAP or a connection of its own to a broker. */
package org.ubipri.prisec.keys.internal.serving;
