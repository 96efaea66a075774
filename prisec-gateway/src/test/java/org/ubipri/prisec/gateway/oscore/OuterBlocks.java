package org.ubipri.prisec.gateway.oscore;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.oscore.OSException;
import org.ubipri.prisec.gateway.testing.RawCoap;
import org.ubipri.prisec.gateway.testing.Rest;

/** An OSCORE upload whose last block is held back, so that a test can choose the moment when it ends. */
public final class OuterBlocks {
    private static final int BLOCK_BYTES = 1024;

    private OuterBlocks() {}

    /**
     * Sends a payload as one OSCORE message, which is the way that costs the gateway most memory. Returns the last block.
     *
     * @param device one that is enrolled
     */
    public static Request sendAllButLast(Rest gateway, RawCoap socket, String device, String topic, byte[] payload)
            throws IOException, OSException {
        StockClient client = new StockClient(gateway.post("devices/" + device + "/oscore", "{'algorithm': 'A256GCM'}"));
        // It is refused, but proves whose socket this is. An unauthenticated client's blocks would give way to others.
        socket.ask(sendAllButLast(socket, client.protect(0, StockClient.post("nowhere", ""))));
        return sendAllButLast(
                socket, client.protect(1, StockClient.post(topic, "").setPayload(payload)));
    }

    private static Request sendAllButLast(RawCoap socket, Request whole) throws IOException {
        byte[] body = whole.getPayload();
        for (int start = 0; ; start += BLOCK_BYTES) {
            int end = Math.min(body.length, start + BLOCK_BYTES);
            Request block = socket.request(Code.POST, Arrays.copyOfRange(body, start, end));
            block.getOptions()
                    .setOscore(whole.getOptions().getOscore())
                    .setBlock1(6, end < body.length, start / BLOCK_BYTES);
            if (end == body.length) {
                return block;
            }
            assertThat(socket.ask(block).getCode()).isEqualTo(ResponseCode.CONTINUE);
        }
    }
}
