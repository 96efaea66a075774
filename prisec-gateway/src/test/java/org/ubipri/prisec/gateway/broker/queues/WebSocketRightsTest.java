package org.ubipri.prisec.gateway.broker.queues;

class WebSocketRightsTest extends BrokerRightsTest {
    @Override
    String scheme() {
        return "ws";
    }
}
