package org.ubipri.prisec.cli.doctor;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.options.BrokerCapabilities;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** How large a message the broker carries. It is tried, since not every limit is announced. */
final class SizeCheck {
    /** Not the largest payload, since whoever subscribes to everything gets the message too. */
    private static final int USUAL_PAYLOAD_BYTES = 1 << 20;

    private static final int SEAL_BYTES = Envelope.MAX_BYTES - Envelope.MAX_PAYLOAD_BYTES;
    private static final String RAISE = "raise its limit (Mosquitto: max_packet_size and message_size_limit)";

    /** The search ends when the limit is known to this fraction. */
    private static final int PRECISION = 32;

    private SizeCheck() {}

    /** {@code needed} is the site's largest payload, if the user has said it. */
    static Finding run(BrokerUnderTest target, @Nullable Integer needed) {
        try {
            return measure(target, needed);
        } catch (PrisecException e) {
            // A site may never send as much as is tried unasked.
            if (needed == null && e.reason() == Reason.OUTCOME_UNKNOWN) {
                return Finding.warning(String.valueOf(e.getMessage()));
            }
            throw e;
        }
    }

    private static Finding measure(BrokerUnderTest target, @Nullable Integer needed) {
        int wanted = needed == null ? USUAL_PAYLOAD_BYTES : needed;
        int tried = Math.max(wanted + SEAL_BYTES, RequestHeader.MAX_FRAME_BYTES);
        if (carries(target, tried)) {
            long announced =
                    target.announced().map(BrokerCapabilities::largestPacket).orElse(BrokerCapabilities.LARGEST_PACKET);
            return Finding.ok("it carries a payload of " + bytes(wanted)
                    + (announced < Envelope.MAX_BYTES ? ", and takes no packet over " + bytes(announced) : "")
                    + (needed == null ? ". --payload tries another size" : ""));
        }
        int most = largestBelow(target, tried);
        if (most < RequestHeader.MAX_FRAME_BYTES && !carries(target, RequestHeader.MAX_FRAME_BYTES)) {
            return Finding.problem("it carries only about " + bytes(most) + ", and a request on the link can have "
                    + bytes(RequestHeader.MAX_FRAME_BYTES) + "; " + RAISE);
        }
        String limit = "it carries payloads only up to about " + bytes(most - SEAL_BYTES);
        return needed == null
                ? Finding.warning(limit + "; for larger ones, " + RAISE)
                : Finding.problem(limit + "; " + RAISE);
    }

    private static int largestBelow(BrokerUnderTest target, int tooLarge) {
        int fits = 0;
        int fails = tooLarge;
        while (fails - fits > Math.max(1, fits / PRECISION)) {
            int middle = (fits + fails) / 2;
            if (carries(target, middle)) {
                fits = middle;
            } else {
                fails = middle;
            }
        }
        return fits;
    }

    /** A topic's messages keep their order, so a small one behind it shows at once that it was dropped in silence. */
    private static boolean carries(BrokerUnderTest target, int bytes) {
        String topic = BrokerUnderTest.newTopic();
        byte[] large = Probe.payload(bytes);
        byte[] next = Probe.payload(16);
        try (Probe probe = target.connect()) {
            probe.subscribe(topic);
            try {
                probe.publish(topic, large, false);
                probe.publish(topic, next, false);
                return Arrays.equals(
                        large,
                        probe.await(large, next).orElseThrow(SizeCheck::tooSlow).payload());
            } catch (PrisecException e) {
                if (e.reason() == Reason.OUTCOME_UNKNOWN) {
                    throw tooSlow();
                }
                return false;
            }
        }
    }

    /** That says nothing of the broker's limit. */
    private static PrisecException tooSlow() {
        return new PrisecException(
                Reason.OUTCOME_UNKNOWN,
                "a large message did not come back in time; raise --timeout, or lower --payload");
    }

    private static String bytes(long count) {
        return String.format(Locale.ROOT, "%,d bytes", count);
    }
}
