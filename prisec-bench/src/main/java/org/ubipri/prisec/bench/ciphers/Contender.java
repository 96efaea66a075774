package org.ubipri.prisec.bench.ciphers;

import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.aead.AeadConfig;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.engines.AsconAEAD128;
import org.bouncycastle.crypto.engines.LEAEngine;
import org.bouncycastle.crypto.engines.RC6Engine;
import org.bouncycastle.crypto.engines.TwofishEngine;
import org.bouncycastle.crypto.modes.AEADCipher;
import org.bouncycastle.crypto.modes.CCMBlockCipher;
import org.bouncycastle.crypto.modes.ChaCha20Poly1305;
import org.bouncycastle.crypto.modes.GCMBlockCipher;
import org.bouncycastle.crypto.params.AEADParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.crypto.Aead;
import org.ubipri.prisec.spi.crypto.Ciphers;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Suite;

/** A Java library with its key set, called in the quickest way that its API allows. */
interface Contender {
    /** Seals or opens all of {@code in}, and returns the result: {@code out}, if the library takes a buffer. */
    byte[] crypt(boolean sealing, byte[] nonce, byte[] aad, byte[] in, byte[] out)
            throws GeneralSecurityException, InvalidCipherTextException;

    static Contender of(Library library, Suite suite) throws GeneralSecurityException {
        KeyMaterial key = KeyMaterial.random(suite.keyBits());
        return switch (library) {
            case PRISEC, NEWEST, PORTABLE -> prisec(suite, key);
            case BOUNCY_CASTLE -> new BouncyCastle(suite, key);
            case JDK -> jdk(suite, key);
            case TINK -> tink(suite);
            case CRYPTOPP, OPENSSL -> throw new IllegalArgumentException(library + " runs in a process of its own");
        };
    }

    private static Contender prisec(Suite suite, KeyMaterial key) {
        Aead aead = Ciphers.create(suite, key);
        return (sealing, nonce, aad, in, out) -> {
            if (sealing) {
                aead.seal(nonce, aad, in, 0, in.length, out, 0);
            } else if (!aead.open(nonce, aad, in, 0, out.length, out, 0)) {
                throw new GeneralSecurityException("wrong tag");
            }
            return out;
        };
    }

    private static Contender jdk(Suite suite, KeyMaterial key) throws GeneralSecurityException {
        boolean aes = suite != Suite.CHACHA20_POLY1305;
        Cipher cipher = Cipher.getInstance(aes ? "AES/GCM/NoPadding" : "ChaCha20-Poly1305");
        SecretKeySpec secret = new SecretKeySpec(key.exposeBytes(), aes ? "AES" : "ChaCha20");
        return (sealing, nonce, aad, in, out) -> {
            int mode = sealing ? Cipher.ENCRYPT_MODE : Cipher.DECRYPT_MODE;
            cipher.init(mode, secret, aes ? new GCMParameterSpec(128, nonce) : new IvParameterSpec(nonce));
            cipher.updateAAD(aad);
            cipher.doFinal(in, 0, in.length, out, 0);
            return out;
        };
    }

    /** Tink draws its own nonce and allocates its result; it offers no other way. */
    private static Contender tink(Suite suite) throws GeneralSecurityException {
        AeadConfig.register();
        String template = suite == Suite.CHACHA20_POLY1305 ? suite.name() : "AES" + suite.keyBits() + "_GCM";
        var aead = KeysetHandle.newBuilder()
                .addEntry(KeysetHandle.generateEntryFromParametersName(template + "_RAW")
                        .withRandomId()
                        .makePrimary())
                .build()
                .getPrimitive(RegistryConfiguration.get(), com.google.crypto.tink.Aead.class);
        return (sealing, nonce, aad, in, out) -> sealing ? aead.encrypt(in, aad) : aead.decrypt(in, aad);
    }

    final class BouncyCastle implements Contender {
        private final AEADCipher cipher;
        private final int tagBits;
        private final boolean keepsKey;
        private @Nullable KeyParameter key;

        BouncyCastle(Suite suite, KeyMaterial key) {
            this.cipher = switch (Library.cipherOf(suite)) {
                case "AES-GCM" -> GCMBlockCipher.newInstance(AESEngine.newInstance());
                case "RC6-GCM" -> GCMBlockCipher.newInstance(new RC6Engine());
                case "TWOFISH-GCM" -> GCMBlockCipher.newInstance(new TwofishEngine());
                case "SPECK128-GCM" -> GCMBlockCipher.newInstance(new PlainSpeck());
                case "LEA-GCM" -> GCMBlockCipher.newInstance(new LEAEngine());
                case "AES-CCM-8" -> CCMBlockCipher.newInstance(AESEngine.newInstance());
                case "SPECK128-CCM-8" -> CCMBlockCipher.newInstance(new PlainSpeck());
                case "CHACHA20-POLY1305" -> new ChaCha20Poly1305();
                default -> new AsconAEAD128();
            };
            this.tagBits = suite.tagBits();
            this.keepsKey = suite != Suite.ASCON_AEAD128;
            this.key = new KeyParameter(key.exposeBytes());
        }

        @Override
        public byte[] crypt(boolean sealing, byte[] nonce, byte[] aad, byte[] in, byte[] out)
                throws InvalidCipherTextException {
            cipher.init(sealing, new AEADParameters(key, tagBits, nonce, aad));
            // A null key means "as before", which spares the key schedule.
            key = keepsKey ? null : key;
            cipher.doFinal(out, cipher.processBytes(in, 0, in.length, out, 0));
            return out;
        }
    }
}
