/** Brings the key service's link to MQTT and CoAP. */
package org.ubipri.prisec.keys.internal.serving;
