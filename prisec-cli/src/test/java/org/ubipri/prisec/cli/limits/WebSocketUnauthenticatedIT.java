package org.ubipri.prisec.cli.limits;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.net.URI;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.RawMqtt;

class WebSocketUnauthenticatedIT extends MqttUnauthenticatedIT {
    @Override
    boolean overWebSocket() {
        return true;
    }

    @Test
    void halfSentUpgradesShareTheAllowanceOfLogins() throws Exception {
        long displaced = brokerRefusals("too_many");
        byte[] manyHeaders = ("GET / HTTP/1.1\r\n" + "a:\r\n".repeat(4090)).getBytes(US_ASCII);
        int fitting = Math.min((8 << 20) / manyHeaders.length, HEAP.brokerLogins());

        for (int i = 0; i < fitting + 20; i++) {
            closeLater(new RawMqtt(URI.create(gateway.mqttUrl()).getPort())).offer(manyHeaders);
        }

        eventually().until(() -> brokerRefusals("too_many") >= displaced + 20);
        loggedIn(4, enrol());
    }
}
