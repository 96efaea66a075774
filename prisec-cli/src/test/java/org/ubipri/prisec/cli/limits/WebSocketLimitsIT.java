package org.ubipri.prisec.cli.limits;

import org.junit.jupiter.api.Tag;

/** The same limits over WebSocket. A raw client sends each packet as one frame, and the library as many. */
@Tag("slow")
class WebSocketLimitsIT extends LimitsIT {
    @Override
    boolean overWebSocket() {
        return true;
    }
}
