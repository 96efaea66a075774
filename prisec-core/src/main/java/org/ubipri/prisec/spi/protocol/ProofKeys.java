package org.ubipri.prisec.spi.protocol;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.crypto.Ciphers;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Suite;

/**
 * What one party has of a key's proof. The writer and the gateway have the origin, and derive the rest from it. A reader
 * has at most its own slot's key and the public key, so it can prove nothing to another.
 *
 * @param slot a reader's; 0 if it has none
 */
public record ProofKeys(
        Proof proof,
        @Nullable KeyMaterial origin,
        int slot,
        @Nullable KeyMaterial slotKey,
        byte @Nullable [] publicKey) {

    public static final ProofKeys PLAIN = ofWriter(Proof.PLAIN, null);

    private static final long SIGNING_INDEX = 0xFFFF_FFFFL;

    /** Only a plain key has no origin. */
    public static ProofKeys ofWriter(Proof proof, @Nullable KeyMaterial origin) {
        return new ProofKeys(proof, origin, 0, null, null);
    }

    /** What a reader is given, made from the writer's. */
    public ProofKeys forReader(long keyId, Suite suite, int readerSlot) {
        return new ProofKeys(
                proof,
                null,
                readerSlot,
                readerSlot == 0 ? null : deriveSlotKey(keyId, suite, readerSlot),
                proof.isSigned()
                        ? deriveSigningKey(keyId, suite).generatePublicKey().getEncoded()
                        : null);
    }

    /** Whether its holder can check no part of the proof, and so must ask the gateway. */
    boolean needsCheck() {
        return !proof.isEmpty() && origin == null && slotKey == null && publicKey == null;
    }

    KeyMaterial deriveSlotKey(long keyId, Suite suite, int index) {
        return KeyMaterial.copyOf(derive(keyId, suite, index, suite.keyBits() / 8));
    }

    Ed25519PrivateKeyParameters deriveSigningKey(long keyId, Suite suite) {
        return new Ed25519PrivateKeyParameters(derive(keyId, suite, SIGNING_INDEX, Ed25519.SECRET_KEY_SIZE));
    }

    /** Reads the end of a proven key's grant. */
    static ProofKeys read(Proof.Form form, Suite suite, boolean toWrite, WireReader in) throws BadFrameException {
        Proof proof = new Proof(form, in.u8());
        WireReader.require(proof.slots() <= Proof.MAX_SLOTS);
        int keyBytes = suite.keyBits() / 8;
        if (toWrite) {
            return ofWriter(proof, KeyMaterial.copyOf(in.bytes(keyBytes)));
        }
        int slot = in.u8();
        WireReader.require(slot == 0 || slot < proof.slots());
        KeyMaterial slotKey = slot == 0 ? null : KeyMaterial.copyOf(in.bytes(keyBytes));
        byte[] publicKey = proof.isSigned() ? in.bytes(Ed25519.PUBLIC_KEY_SIZE) : null;
        WireReader.require(publicKey == null || Ed25519.validatePublicKeyPartial(publicKey, 0));
        return new ProofKeys(proof, null, slot, slotKey, publicKey);
    }

    void write(WireWriter out) {
        out.u8(proof.slots());
        if (origin != null) {
            out.bytes(origin.exposeBytes());
            return;
        }
        out.u8(slot);
        if (slotKey != null) {
            out.bytes(slotKey.exposeBytes());
        }
        if (publicKey != null) {
            out.bytes(publicKey);
        }
    }

    /** The suite's own key stream, so that a small device needs no further cipher. */
    private byte[] derive(long keyId, Suite suite, long index, int length) {
        byte[] nonce = new byte[Ciphers.nonceBytes(suite)];
        FrameCipher.putNonce(nonce, keyId, index);
        byte[] sealed = new byte[length + suite.tagBits() / 8];
        Ciphers.create(suite, requireNonNull(origin)).seal(nonce, new byte[0], sealed, 0, length, sealed, 0);
        return Arrays.copyOf(sealed, length);
    }
}
