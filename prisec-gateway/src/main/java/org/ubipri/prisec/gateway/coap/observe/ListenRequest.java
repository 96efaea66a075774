package org.ubipri.prisec.gateway.coap.observe;

import org.ubipri.prisec.keys.spi.link.LinkService.Registration;

/** An authentic LISTEN. Its sequence tells which of two that crossed is the later. */
public record ListenRequest(Registration registration, long sequence) {}
