package org.ubipri.prisec.gateway.broker.network;

class WebSocketLimitsTest extends NetworkLimitsTest {
    @Override
    boolean overWebSocket() {
        return true;
    }
}
