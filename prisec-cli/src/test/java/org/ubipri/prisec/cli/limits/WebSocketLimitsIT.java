package org.ubipri.prisec.cli.limits;

/** The same limits over WebSocket. A raw client sends each packet as one frame, and the library as many. */
class WebSocketLimitsIT extends LimitsIT {
    @Override
    boolean overWebSocket() {
        return true;
    }
}
