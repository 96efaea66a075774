package org.ubipri.prisec.gateway.broker;

class WebSocketRightsTest extends BrokerRightsTest {
    @Override
    String scheme() {
        return "ws";
    }
}
