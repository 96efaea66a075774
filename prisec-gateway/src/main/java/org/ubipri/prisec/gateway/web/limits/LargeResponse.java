package org.ubipri.prisec.gateway.web.limits;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletResponse;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.springframework.http.MediaType;
import org.ubipri.prisec.gateway.peers.Pace;

/** An answer that holds memory for bodies until the caller has taken it. */
public final class LargeResponse {
    private static final int SLICE_BYTES = 16 << 10;

    private final BodyMemory.Claim memory;
    private final LongSupplier clock;

    public LargeResponse(BodyMemory.Claim memory, LongSupplier clock) {
        this.memory = memory;
        this.clock = clock;
    }

    /** For a call with no body, whose answer grows with the site. */
    public void send(Supplier<String> json, HttpServletResponse response) throws IOException {
        byte[] answer = memory.toAnswerWith(() -> (json.get() + "\n").getBytes(UTF_8));
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        response.setContentLength(answer.length);
        OutputStream out = paced(response.getOutputStream());
        for (int at = 0; at < answer.length; at += SLICE_BYTES) {
            out.write(answer, at, Math.min(SLICE_BYTES, answer.length - at));
        }
    }

    /** Fails once the caller reads too slowly while others wait for the memory. Write to it in slices. */
    public OutputStream paced(OutputStream response) {
        memory.worked();
        long began = clock.getAsLong();
        return new FilterOutputStream(response) {
            private long bytes;

            @Override
            public void write(byte[] slice, int offset, int length) throws IOException {
                if (Pace.isTooSlow(bytes, clock.getAsLong() - began) && memory.keepsOthersWaiting()) {
                    throw new IOException("the caller takes its answer too slowly");
                }
                out.write(slice, offset, length);
                bytes += length;
            }
        };
    }
}
