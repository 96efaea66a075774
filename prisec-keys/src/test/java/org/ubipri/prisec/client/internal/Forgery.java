package org.ubipri.prisec.client.internal;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SortedMap;
import org.ubipri.prisec.spi.crypto.Ciphers;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.ProofKeys;
import org.ubipri.prisec.spi.protocol.WireWriter;
import org.ubipri.prisec.suite.Suite;

/** A message in a writer's name, built from the protocol's description and from what readers were given. */
final class Forgery {
    /** What stands where the proof belongs. */
    enum Method {
        PLAIN_FORM,
        NO_PROOF,
        COPIED_PROOF,
        /** The slots that the forgers own are right, and the others hold copies of the first of those. */
        OWN_SLOTS,
        /** As if readers had been given the gateway's slot or the origin, or these were the message key. */
        MESSAGE_KEY_AS_ORIGIN,
        SLOT_KEY_AS_ORIGIN
    }

    private static final byte[] PAYLOAD = Simulation.bytes("forged");

    private final LinkReply.Grant grant;
    private final Proof proof;
    private final SortedMap<Integer, KeyMaterial> slotKeys;
    private final String topic;
    private final MessageType type;
    private final long counter;
    private final long seconds;

    Forgery(
            LinkReply.Grant grant,
            SortedMap<Integer, KeyMaterial> slotKeys,
            String topic,
            MessageType type,
            long counter,
            long seconds) {
        this.grant = grant;
        this.proof = KnownKey.proofKeysOf(grant).proof();
        this.slotKeys = slotKeys;
        this.topic = topic;
        this.type = type;
        this.counter = counter;
        this.seconds = seconds;
    }

    /** {@code model} is a true message under the same key. */
    byte[] frame(Method method, byte[] model) {
        return switch (method) {
            case PLAIN_FORM -> seal(Proof.PLAIN, null);
            case NO_PROOF -> seal(Proof.ONE_READER, null);
            case COPIED_PROOF -> withProofOf(model);
            case OWN_SLOTS -> withOwnSlots(withProofOf(model));
            case MESSAGE_KEY_AS_ORIGIN -> seal(proof, grant.key());
            case SLOT_KEY_AS_ORIGIN -> seal(proof, anySlotKey());
        };
    }

    /** The question that a reader with no slot would ask about a proven frame. */
    static LinkRequest.Check checkOf(LinkReply.Grant grant, String topic, byte[] frame) throws BadFrameException {
        Envelope envelope = Envelope.parse(frame);
        Proof proof = KnownKey.proofKeysOf(grant).proof();
        int proofAt = frame.length - proof.bytes(grant.suite());
        byte[] evidence = proof.isSigned()
                ? Arrays.copyOfRange(frame, frame.length - Proof.SIGNATURE_BYTES, frame.length)
                : Arrays.copyOfRange(frame, proofAt, proofAt + grant.suite().tagBits() / 8);
        byte[] subject = subjectOf(topic, Arrays.copyOf(frame, proofAt), envelope.counter(), envelope.seconds(), grant);
        return new LinkRequest.Check(grant.keyId(), envelope.counter(), subject, evidence);
    }

    private byte[] seal(Proof form, KeyMaterial origin) {
        return new MessageCipher(grant.keyId(), grant.suite(), grant.key(), ProofKeys.ofWriter(form, origin))
                .seal(type, counter, seconds, topic, MessageCipher.NO_BINDING, PAYLOAD);
    }

    private byte[] withProofOf(byte[] model) {
        return new WireWriter()
                .bytes(seal(Proof.ONE_READER, null))
                .bytes(Arrays.copyOfRange(model, model.length - proof.bytes(grant.suite()), model.length))
                .toBytes();
    }

    private byte[] withOwnSlots(byte[] frame) {
        Suite suite = grant.suite();
        int proofAt = frame.length - proof.bytes(suite);
        byte[] subject = subjectOf(topic, Arrays.copyOf(frame, proofAt), counter, seconds, grant);
        ByteBuffer nonce = ByteBuffer.allocate(Ciphers.nonceBytes(suite));
        nonce.putLong(nonce.capacity() - 12, grant.keyId()).putInt(nonce.capacity() - 4, (int) counter);
        for (int slot = 0; slot < proof.slots(); slot++) {
            Ciphers.create(suite, slotKeys.getOrDefault(slot, anySlotKey()))
                    .seal(nonce.array(), subject, new byte[0], 0, 0, frame, proofAt + slot * suite.tagBits() / 8);
        }
        return frame;
    }

    private KeyMaterial anySlotKey() {
        return slotKeys.isEmpty() ? grant.key() : slotKeys.get(slotKeys.firstKey());
    }

    /** Payloads in a history are short, so no subject is hashed. */
    private static byte[] subjectOf(String topic, byte[] body, long counter, long seconds, LinkReply.Grant grant) {
        byte[] header = new WireWriter()
                .u8(body[0] & 0xFF)
                .var(grant.keyId())
                .var(counter)
                .var(seconds)
                .toBytes();
        byte[] associatedData = new WireWriter().bytes(header).str(topic).toBytes();
        return new WireWriter()
                .var(associatedData.length)
                .bytes(associatedData)
                .bytes(Arrays.copyOfRange(body, header.length, body.length))
                .toBytes();
    }
}
