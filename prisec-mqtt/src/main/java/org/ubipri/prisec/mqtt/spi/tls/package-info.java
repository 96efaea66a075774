/** Certificates, private keys and TLS contexts. */
@ModuleApi
package org.ubipri.prisec.mqtt.spi.tls;

import org.ubipri.prisec.spi.ModuleApi;
