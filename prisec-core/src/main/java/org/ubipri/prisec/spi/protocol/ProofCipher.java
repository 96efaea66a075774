package org.ubipri.prisec.spi.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.Ed25519PublicKeyParameters;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.crypto.Aead;
import org.ubipri.prisec.spi.crypto.Ciphers;
import org.ubipri.prisec.suite.Suite;

/** Makes and checks the proofs of one key, as far as its holder can. Each is over the subject last set. Not thread-safe. */
final class ProofCipher {
    private static final byte[] SIGNATURE_LABEL = "prisec proof".getBytes(US_ASCII);
    private static final byte[] NOTHING = new byte[0];

    private final long keyId;
    private final Suite suite;
    private final ProofKeys keys;
    private final int tagBytes;
    private final WireWriter subject = new WireWriter();

    // Made when first needed: the gateway answers most CHECKs with slot 0 alone.
    private final @Nullable Aead[] slots;
    private @Nullable Ed25519PrivateKeyParameters signingKey;
    private @Nullable Ed25519PublicKeyParameters publicKey;

    ProofCipher(long keyId, Suite suite, ProofKeys keys) {
        this.keyId = keyId;
        this.suite = suite;
        this.keys = keys;
        this.tagBytes = suite.tagBits() / 8;
        this.slots = new Aead[keys.proof().slots()];
    }

    /** The subject has the ciphertext itself, since a holder of the key can make two ciphertexts with one tag. */
    void setSubject(WireWriter associatedData, byte[] frame, int offset, int length) {
        subject.clear().var(associatedData.length()).bytes(associatedData.buffer(), 0, associatedData.length());
        if (subject.length() + length <= Proof.MAX_SUBJECT_BYTES) {
            subject.bytes(frame, offset, length);
            return;
        }
        MessageDigest digest = sha256();
        digest.update(subject.buffer(), 0, subject.length());
        digest.update(frame, offset, length);
        subject.clear().u8(0).bytes(digest.digest());
    }

    /** Writes the whole proof at {@code offset}. */
    void prove(byte[] nonce, byte[] frame, int offset) {
        for (int slot = 0; slot < slots.length; slot++) {
            cipherOf(slot)
                    .seal(nonce, subject.buffer(), subject.length(), NOTHING, 0, 0, frame, offset + slot * tagBytes);
        }
        if (keys.proof().isSigned()) {
            byte[] signed = signedText();
            signingKey().sign(Ed25519.Algorithm.Ed25519, null, signed, 0, signed.length, frame, signatureAt(offset));
        }
    }

    /** With the origin it checks every tag, and without it the holder's own, if it has one. */
    boolean tagsAreRight(byte[] nonce, byte[] frame, int offset) {
        if (keys.origin() == null) {
            return keys.slot() == 0 || isTag(keys.slot(), nonce, frame, offset + keys.slot() * tagBytes);
        }
        boolean right = true;
        for (int slot = 0; slot < slots.length; slot++) {
            right &= isTag(slot, nonce, frame, offset + slot * tagBytes);
        }
        return right;
    }

    /** A reader with a slot is spared it. */
    boolean verifiesSignature() {
        return keys.proof().isSigned() && keys.slot() == 0;
    }

    byte[] signatureIn(byte[] frame, int offset) {
        return Arrays.copyOfRange(frame, signatureAt(offset), signatureAt(offset) + Proof.SIGNATURE_BYTES);
    }

    boolean isSignature(byte[] signature) {
        byte[] signed = signedText();
        return signature.length == Proof.SIGNATURE_BYTES
                && publicKey().verify(Ed25519.Algorithm.Ed25519, null, signed, 0, signed.length, signature, 0);
    }

    /** For a reader that can verify no signature, so the proof is the gateway's tag. */
    LinkRequest.Check checkFor(long counter, byte[] frame, int offset) {
        return new LinkRequest.Check(
                keyId, counter, subject.toBytes(), Arrays.copyOfRange(frame, offset, offset + tagBytes));
    }

    /** The gateway's answer to a reader. */
    boolean confirms(LinkRequest.Check check) {
        subject.clear().bytes(check.subject());
        if (keys.proof().isSigned()) {
            return isSignature(check.proof());
        }
        byte[] nonce = new byte[Ciphers.nonceBytes(suite)];
        FrameCipher.putNonce(nonce, keyId, check.counter());
        return slots.length > 0 && check.proof().length == tagBytes && isTag(0, nonce, check.proof(), 0);
    }

    private boolean isTag(int slot, byte[] nonce, byte[] frame, int offset) {
        return cipherOf(slot).open(nonce, subject.buffer(), subject.length(), frame, offset, 0, NOTHING, 0);
    }

    private Aead cipherOf(int slot) {
        Aead cipher = slots[slot];
        if (cipher == null) {
            boolean given = slot != 0 && slot == keys.slot();
            cipher = Ciphers.create(
                    suite, given ? requireNonNull(keys.slotKey()) : keys.deriveSlotKey(keyId, suite, slot));
            slots[slot] = cipher;
        }
        return cipher;
    }

    private int signatureAt(int offset) {
        return offset + slots.length * tagBytes;
    }

    private byte[] signedText() {
        return new WireWriter()
                .bytes(SIGNATURE_LABEL)
                .bytes(subject.buffer(), 0, subject.length())
                .toBytes();
    }

    private Ed25519PrivateKeyParameters signingKey() {
        if (signingKey == null) {
            signingKey = keys.deriveSigningKey(keyId, suite);
        }
        return signingKey;
    }

    private Ed25519PublicKeyParameters publicKey() {
        if (publicKey == null) {
            byte[] given = keys.publicKey();
            publicKey = given == null ? signingKey().generatePublicKey() : new Ed25519PublicKeyParameters(given);
        }
        return publicKey;
    }

    /** The platform's, which uses the processor's instructions. */
    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java platform has SHA-256", e);
        }
    }
}
