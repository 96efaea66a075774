package org.ubipri.prisec.gateway.coap.exchange;

import org.ubipri.prisec.coap.spi.CoapNode;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.keys.spi.link.LinkService;

/** The parts of one CoAP server that its routes, transfers and observers all work with. */
public record BridgeContext(
        CoapNode node,
        LinkService link,

        Broker broker,
        Broker.DurableSubscriptions subscriptions,

        CoapWorkers workers,

        AuthenticatedPeers peers,
        BridgeMeters meters,
        CoapLimits limits) {}
