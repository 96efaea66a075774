/** What both ends of CoAP share: the endpoint, the resources, the options and block-wise bodies. */
@ModuleApi
package org.ubipri.prisec.coap.spi;

import org.ubipri.prisec.spi.ModuleApi;
