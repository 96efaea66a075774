package org.ubipri.prisec.gateway.coap;

import org.ubipri.prisec.coap.spi.CoapNode;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.DurableTaps;
import org.ubipri.prisec.keys.spi.link.LinkService;

/** The parts of one server that its routes and observers all work with. */
record BridgeContext(
        CoapNode node,
        LinkService link,
        RequestHandlers doors,
        Broker broker,
        DurableTaps taps,
        Queues queues,
        Workers workers,
        Downloads downloads,
        KnownPeers known,
        BridgeMeters meters,
        CoapLimits limits) {}
