package org.ubipri.prisec.spi.protocol;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.Reason;

/** What a device asks of the key service. */
public sealed interface LinkRequest {
    int UNKNOWN_BATTERY = 255;

    /** Any byte above 100 stands for an unknown battery. */
    static boolean isBatteryKnown(int percent) {
        return percent <= 100;
    }

    byte[] encode();

    /** The simple requests that it is made of: itself, unless it is a BATCH or FRESH. */
    default List<LinkRequest> parts() {
        return List.of(this);
    }

    /** Bytes after the known fields are ignored: later versions may append some. */
    static LinkRequest parse(byte[] body) throws BadFrameException {
        WireReader in = new WireReader(body, 0);
        return switch (in.u8()) {
            case 1 ->
                new Write(
                        in.str(),
                        in.amount(Envelope.MAX_PAYLOAD_BYTES),
                        in.u8(),
                        Abilities.read(in),
                        Declaration.read(in));
            case 2 -> new Read(in.var(), Abilities.read(in), Declaration.read(in));
            case 3 -> new Renew(in.var(), in.u8());
            case 4 -> new Listen(in.str(), Abilities.read(in), Declaration.read(in));
            case 6 -> Check.read(in);
            case 7 -> Batch.read(in);
            case 8 -> Fresh.read(in);
            default -> throw new BadFrameException(Reason.MALFORMED);
        };
    }

    /** The type is looked at before the rest, so that requests cannot nest without end. */
    private static LinkRequest parseOneOf(List<Integer> types, byte[] body) throws BadFrameException {
        WireReader.require(body.length > 0 && types.contains((int) body[0]));
        return parse(body);
    }

    private static byte[] finish(WireWriter out, Abilities abilities, Declaration declaration) {
        declaration.write(out.u8(abilities.bits()));
        return out.toBytes();
    }

    /** A new key for a topic; {@code usualBytes} is 0 when unknown. */
    record Write(String topic, int usualBytes, int batteryPercent, Abilities abilities, Declaration declaration)
            implements LinkRequest {
        public Write(String topic, int usualBytes, int batteryPercent, Abilities abilities) {
            this(topic, usualBytes, batteryPercent, abilities, Declaration.NONE);
        }

        @Override
        public byte[] encode() {
            return finish(new WireWriter().u8(1).str(topic).var(usualBytes).u8(batteryPercent), abilities, declaration);
        }
    }

    /** The key of a message that arrived. */
    record Read(long keyId, Abilities abilities, Declaration declaration) implements LinkRequest {
        public Read(long keyId, Abilities abilities) {
            this(keyId, abilities, Declaration.NONE);
        }

        @Override
        public byte[] encode() {
            return finish(new WireWriter().u8(2).var(keyId), abilities, declaration);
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
    record Listen(String filter, Abilities abilities, Declaration declaration) implements LinkRequest {
        public Listen(String filter, Abilities abilities) {
            this(filter, abilities, Declaration.NONE);
        }

        @Override
        public byte[] encode() {
            return finish(new WireWriter().u8(4).str(filter), abilities, declaration);
        }
    }

    /** Whether a message is its writer's. The proof is the signature if the key is signed, and else the gateway's tag. */
    record Check(long keyId, long counter, byte[] subject, byte[] proof) implements LinkRequest {
        private static Check read(WireReader in) throws BadFrameException {
            Check check = new Check(in.var(), in.counter(), in.sized(), in.sized());
            WireReader.require(check.subject.length <= Proof.MAX_SUBJECT_BYTES);
            return check;
        }

        @Override
        public byte[] encode() {
            return new WireWriter()
                    .u8(6)
                    .var(keyId)
                    .counter(counter)
                    .sized(subject)
                    .sized(proof)
                    .toBytes();
        }
    }

    /** Several of READ, RENEW and CHECK, which are answered together. */
    record Batch(List<LinkRequest> parts) implements LinkRequest {
        public static final int MAX_PARTS = 256;

        private static Batch read(WireReader in) throws BadFrameException {
            int count = in.amount(MAX_PARTS + 1);
            WireReader.require(count <= MAX_PARTS);
            List<LinkRequest> parts = new ArrayList<>();
            while (parts.size() < count) {
                parts.add(parseOneOf(List.of(2, 3, 6), in.sized()));
            }
            return new Batch(parts);
        }

        @Override
        public byte[] encode() {
            WireWriter out = new WireWriter().u8(7).var(parts.size());
            parts.forEach(part -> out.sized(part.encode()));
            return out.toBytes();
        }
    }

    /** A WRITE, READ or BATCH whose answer is sealed to a short-lived key. */
    record Fresh(byte[] publicKey, LinkRequest request) implements LinkRequest {
        private static Fresh read(WireReader in) throws BadFrameException {
            byte[] publicKey = in.bytes(X25519Keys.BYTES);
            WireReader.require(!X25519Keys.hasSmallOrder(publicKey));
            return new Fresh(publicKey, parseOneOf(List.of(1, 2, 7), in.bytes(in.remaining())));
        }

        @Override
        public List<LinkRequest> parts() {
            return request.parts();
        }

        @Override
        public byte[] encode() {
            return new WireWriter()
                    .u8(8)
                    .bytes(publicKey)
                    .bytes(request.encode())
                    .toBytes();
        }
    }
}
