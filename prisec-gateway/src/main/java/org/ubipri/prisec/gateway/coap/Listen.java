package org.ubipri.prisec.gateway.coap;

import org.ubipri.prisec.keys.spi.link.LinkService.Registration;

/** An authentic LISTEN. Its sequence tells which of two that crossed is the later. */
record Listen(Registration registration, long sequence) {}
