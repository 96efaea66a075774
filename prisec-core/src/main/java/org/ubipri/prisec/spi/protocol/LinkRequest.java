package org.ubipri.prisec.spi.protocol;

import org.ubipri.prisec.Reason;

/** What a device asks of the key service. */
public sealed interface LinkRequest {
    int UNKNOWN_BATTERY = 255;

    byte[] encode();

    /** Bytes after the known fields are ignored: later versions may append some. */
    static LinkRequest parse(byte[] body) throws BadFrameException {
        WireReader in = new WireReader(body, 0);
        return switch (in.u8()) {
            case 1 -> new Write(in.str(), in.amount(Envelope.MAX_PAYLOAD_BYTES), in.u8());
            case 2 -> new Read(in.var());
            case 3 -> new Renew(in.var(), in.u8());
            case 4 -> new Listen(in.str());
            default -> throw new BadFrameException(Reason.MALFORMED);
        };
    }

    /** A new key for a topic; {@code usualBytes} is 0 when unknown. */
    record Write(String topic, int usualBytes, int batteryPercent) implements LinkRequest {
        @Override
        public byte[] encode() {
            return new WireWriter()
                    .u8(1)
                    .str(topic)
                    .var(usualBytes)
                    .u8(batteryPercent)
                    .toBytes();
        }
    }

    /** The key of a message that arrived. */
    record Read(long keyId) implements LinkRequest {
        @Override
        public byte[] encode() {
            return new WireWriter().u8(2).var(keyId).toBytes();
        }
    }

    /** Whether a key may still be used. */
    record Renew(long keyId, int batteryPercent) implements LinkRequest {
        @Override
        public byte[] encode() {
            return new WireWriter().u8(3).var(keyId).u8(batteryPercent).toBytes();
        }
    }

    /** Sent before subscribing, so that writers move to keys that this device may have and can use. */
    record Listen(String filter) implements LinkRequest {
        @Override
        public byte[] encode() {
            return new WireWriter().u8(4).str(filter).toBytes();
        }
    }
}
