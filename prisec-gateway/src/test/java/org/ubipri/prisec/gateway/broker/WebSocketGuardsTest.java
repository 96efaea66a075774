package org.ubipri.prisec.gateway.broker;

class WebSocketGuardsTest extends GuardsTest {
    @Override
    boolean overWebSocket() {
        return true;
    }
}
