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

/** A response that counts against the memory for bodies until the caller has read it. */
public record LargeResponse(BodyMemory.Reservation memory, LongSupplier clock) {
    private static final int SLICE_BYTES = 16 << 10;

    /** For a call with no body, whose response grows with the site. */
    public void send(Supplier<String> json, HttpServletResponse response) throws IOException {
        byte[] bytes = memory.forExport(() -> (json.get() + "\n").getBytes(UTF_8));
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        response.setContentLength(bytes.length);
        write(bytes, response);
    }

    /** For the end of a response whose memory the call holds already. */
    public void write(byte[] bytes, HttpServletResponse response) throws IOException {
        OutputStream out = paced(response.getOutputStream());
        for (int at = 0; at < bytes.length; at += SLICE_BYTES) {
            out.write(bytes, at, Math.min(SLICE_BYTES, bytes.length - at));
        }
    }

    /** Fails once the caller reads too slowly while others wait for the memory. Write to it in slices. */
    public OutputStream paced(OutputStream response) {
        memory.releaseShared();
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
