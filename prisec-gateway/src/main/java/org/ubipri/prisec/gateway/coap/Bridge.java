package org.ubipri.prisec.gateway.coap;

import org.ubipri.prisec.coap.internal.Node;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.DurableTaps;
import org.ubipri.prisec.keys.internal.LinkService;

/** The parts of one server that its routes and observers all work with. */
record Bridge(
        Node node,
        LinkService link,
        Doors doors,
        Broker broker,
        DurableTaps taps,
        Queues queues,
        Workers workers,
        Downloads downloads,
        KnownPeers known,
        BridgeMeters meters,
        Limits limits) {}
