package org.ubipri.prisec.keys.spi.link;

import org.ubipri.prisec.spi.protocol.Envelope;

/** What one device may ask of the key service, and send through the gateway. */
public record DeviceLimits(int writesPerSecond, int writeBurst, int activeKeys, int payloadBytes) {
    public static final DeviceLimits DEFAULT = new DeviceLimits(10, 200, 1000);

    public DeviceLimits(int writesPerSecond, int writeBurst, int activeKeys) {
        this(writesPerSecond, writeBurst, activeKeys, Envelope.MAX_PAYLOAD_BYTES);
    }

    /** The largest payload, under the longest header and tag. */
    public int envelopeBytes() {
        return payloadBytes + Envelope.MAX_OVERHEAD_BYTES;
    }

    public String describePayload() {
        return "the payload is larger than the limit of " + describeSize(payloadBytes);
    }

    public static String describeSize(long bytes) {
        return bytes % (1 << 20) == 0 ? (bytes >> 20) + " MiB" : bytes + " bytes";
    }
}
