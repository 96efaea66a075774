package org.ubipri.prisec.spi.crypto;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Key;
import java.security.spec.AlgorithmParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.ubipri.prisec.spi.JdkOnly;

/**
 * The processor's AES, carry-less multiplication and widest vectors, where {@code java.base/com.sun.crypto.provider} is
 * open to us. No other class touches the JDK's internals. {@link FastPath} loads it.
 */
@JdkOnly
final class JdkPlatform extends Platform {
    @Override
    Ghash ghash(byte[] hashKey) {
        return Supported.GHASH ? JdkGhash.of(hashKey) : super.ghash(hashKey);
    }

    @Override
    BlockCipher aes(byte[] key) {
        return Supported.AES ? new JdkAes(key) : super.aes(key);
    }

    @Override
    Aead chaCha20Poly1305(byte[] key) {
        // An older JDK is spared the start-up time of the other checks.
        return Runtime.version().feature() >= 25 && Supported.CHACHA20_POLY1305
                ? new JdkChaCha20Poly1305(key)
                : super.chaCha20Poly1305(key);
    }

    @Override
    boolean prefersProvider() {
        return Supported.INSTRUCTIONS && !Supported.AES;
    }

    /** What this JVM can do, found once. The parts stand apart, since a JDK may change one and keep the others. */
    @JdkOnly
    private static final class Supported {
        /** Only the optimising compiler uses the instructions. Without them the JDK's GHASH is far slower than ours. */
        static final boolean INSTRUCTIONS = !option("UseAES").equals("false")
                && !option("UseCLMUL").equals("false")
                && !option("TieredStopAtLevel").matches("[0-3]");

        static final boolean GHASH = INSTRUCTIONS && gcmGives(false, 0x2fe04a3b07021f9fL, 0xf601dfdf45e4646dL);
        static final boolean AES = GHASH && gcmGives(true, 0x851da3bbb1c2ef48L, 0xba2633117c7c7f50L);

        /** Without AVX-512 IFMA the JDK's Poly1305 is far slower than ours. HotSpot hides the option that would tell. */
        static final boolean CHACHA20_POLY1305 = INSTRUCTIONS
                && Runtime.version().feature() >= 25
                && option("UseAVX").equals("3")
                && hasIfma()
                && chaCha20Gives(0x668713b9a4af6f4dL, 0x25d33054cf4774d4L);

        private static boolean gcmGives(boolean withAes, long tagStart, long tagEnd) {
            try {
                BlockCipher cipher = withAes ? new JdkAes(new byte[16]) : new Speck128(new byte[16]);
                return gives(new Gcm(cipher, JdkGhash.of(Gcm.hashKey(cipher))), 100, tagStart, tagEnd);
            } catch (RuntimeException | LinkageError e) {
                return false;
            }
        }

        private static boolean chaCha20Gives(long tagStart, long tagEnd) {
            try {
                return gives(new JdkChaCha20Poly1305(new byte[32]), 200, tagStart, tagEnd);
            } catch (RuntimeException | LinkageError e) {
                return false;
            }
        }

        /** Seals zeros with 20 more as associated data, and does so twice to show that no state is left over. */
        private static boolean gives(Aead aead, int length, long tagStart, long tagEnd) {
            byte[] sealed = new byte[length + 16];
            for (int time = 0; time < 2; time++) {
                aead.seal(new byte[12], new byte[20], new byte[length], 0, length, sealed, 0);
            }
            return Words.isTag(sealed, length, tagStart, tagEnd);
        }

        /** Known only on Linux. */
        private static boolean hasIfma() {
            try {
                return Files.readString(Path.of("/proc/cpuinfo")).contains("avx512ifma");
            } catch (IOException e) {
                return false;
            }
        }

        /** A HotSpot option's value, or nothing if this JVM or this processor has no such option. */
        private static String option(String name) {
            try {
                return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                        .getVMOption(name)
                        .getValue();
            } catch (RuntimeException | LinkageError e) {
                return "";
            }
        }
    }

    @JdkOnly
    private static final class JdkGhash extends Ghash {
        private static final Class<?> GHASH = providerClass("GHASH");
        private static final MethodHandle NEW = constructor(GHASH, byte[].class);
        private static final MethodHandle STATE = getter(GHASH, "state", long[].class);
        private static final MethodHandle UPDATE =
                MethodHandles.dropReturn(method(GHASH, "update", int.class, byte[].class, int.class, int.class));

        private final Object ghash;

        private JdkGhash(Object ghash, long[] state) {
            super(state);
            this.ghash = ghash;
        }

        static Ghash of(byte[] hashKey) {
            try {
                Object ghash = NEW.invoke(hashKey);
                return new JdkGhash(ghash, (long[]) STATE.invoke(ghash));
            } catch (Throwable e) {
                throw unchecked(e);
            }
        }

        @Override
        void absorb(byte[] bytes, int offset, int blocks) {
            try {
                // The instructions come only once the JDK's method has been called often, so long input is cut up.
                for (int done = 0; done < blocks; done += Scratch.LANES) {
                    int length = BlockCipher.BLOCK * Math.min(Scratch.LANES, blocks - done);
                    UPDATE.invokeExact(ghash, bytes, offset + BlockCipher.BLOCK * done, length);
                }
            } catch (Throwable e) {
                throw unchecked(e);
            }
        }
    }

    @JdkOnly
    private static final class JdkAes extends BlockCipher {
        private static final Class<?> AES = providerClass("AESCrypt");
        private static final MethodHandle NEW = constructor(AES);
        private static final MethodHandle ENCRYPT =
                method(AES, "encryptBlock", void.class, byte[].class, int.class, byte[].class, int.class);

        private static final Class<?> MODE = providerClass("CounterMode");
        private static final MethodHandle NEW_MODE = constructor(MODE, providerClass("SymmetricCipher"));
        private static final MethodHandle COUNTER = getter(MODE, "counter", byte[].class);
        private static final MethodHandle INIT =
                method(MODE, "init", void.class, boolean.class, String.class, byte[].class, byte[].class);
        private static final MethodHandle CRYPT =
                method(MODE, "encrypt", int.class, byte[].class, int.class, int.class, byte[].class, int.class);

        private final Object aes;
        private final Object mode;
        private final byte[] counterBlock;

        JdkAes(byte[] key) {
            try {
                aes = NEW.invoke();
                mode = NEW_MODE.invoke(aes);
                INIT.invoke(mode, false, "AES", key, new byte[BLOCK]);
                counterBlock = (byte[]) COUNTER.invoke(mode);
            } catch (Throwable e) {
                throw unchecked(e);
            }
        }

        @Override
        void encryptPair(byte[] pair) {
            try {
                ENCRYPT.invokeExact(aes, pair, 0, pair, 0);
                ENCRYPT.invokeExact(aes, pair, BLOCK, pair, BLOCK);
            } catch (Throwable e) {
                throw unchecked(e);
            }
        }

        /** Given only whole blocks, the JDK's mode keeps no keystream back, so its counter is all of its state. */
        @Override
        int counterMode(byte[] nonce, int counter, byte[] in, int inOffset, int blocks, byte[] out, int outOffset) {
            if (blocks < 3) {
                return 0;
            }
            Words.putLong(counterBlock, 0, Words.longAt(nonce, 0));
            Words.putLong(counterBlock, 8, Words.join(Words.intAt(nonce, 8), Integer.reverseBytes(counter)));
            try {
                int length = BLOCK * Math.min(blocks, Scratch.LANES);
                return (int) CRYPT.invokeExact(mode, in, inOffset, length, out, outOffset) / BLOCK;
            } catch (Throwable e) {
                throw unchecked(e);
            }
        }
    }

    /** The JDK's two halves, put together here because its own cipher is slow to set up and to combine with keystream. */
    @JdkOnly
    private static final class JdkChaCha20Poly1305 extends ChaCha20Poly1305 {
        /** Below this, the JDK's set-up for a message costs more than its instructions save. */
        private static final int LEAST_BYTES = 128;

        private static final int PIECE_BYTES = 8192;
        private static final byte[] ZEROS = new byte[16];

        /** It returns how many bytes it has made: one block's until it is compiled, and then several. */
        private static final MethodHandle BLOCKS = staticMethod(
                providerClass("ChaCha20Cipher"), "implChaCha20Block", int.class, int[].class, byte[].class);

        private static final Class<?> MAC = providerClass("Poly1305");
        private static final MethodHandle NEW = constructor(MAC, boolean.class);
        private static final MethodHandle INIT =
                method(MAC, "engineInit", void.class, Key.class, AlgorithmParameterSpec.class);
        private static final MethodHandle UPDATE =
                method(MAC, "engineUpdate", void.class, byte[].class, int.class, int.class);
        private static final MethodHandle FINISH = method(MAC, "engineDoFinal", byte[].class);

        private final Object mac;
        private final byte[] lengths = new byte[16];

        JdkChaCha20Poly1305(byte[] key) {
            super(key);
            try {
                // With true it would refuse some one-time keys that RFC 8439 allows.
                mac = NEW.invoke(false);
            } catch (Throwable e) {
                throw unchecked(e);
            }
        }

        @Override
        void encrypt(
                byte[] nonce,
                byte[] aad,
                int aadBytes,
                byte[] in,
                int inOffset,
                int length,
                byte[] out,
                int outOffset) {
            if (length < LEAST_BYTES) {
                super.encrypt(nonce, aad, aadBytes, in, inOffset, length, out, outOffset);
                return;
            }
            try {
                int[] state = cipher.reset(nonce);
                byte[] keystream = Scratch.ofThread().keystream();
                crypt(state, keystream, start(state, keystream), in, inOffset, length, out, outOffset);
                System.arraycopy(tagOf(aad, aadBytes, out, outOffset, length), 0, out, outOffset + length, 16);
            } catch (Throwable e) {
                throw unchecked(e);
            }
        }

        @Override
        boolean decrypt(
                byte[] nonce,
                byte[] aad,
                int aadBytes,
                byte[] in,
                int inOffset,
                int length,
                byte[] out,
                int outOffset) {
            if (length < LEAST_BYTES) {
                return super.decrypt(nonce, aad, aadBytes, in, inOffset, length, out, outOffset);
            }
            try {
                int[] state = cipher.reset(nonce);
                byte[] keystream = Scratch.ofThread().keystream();
                int made = start(state, keystream);
                byte[] tag = tagOf(aad, aadBytes, in, inOffset, length);
                if (!Words.isTag(in, inOffset + length, Words.longAt(tag, 0), Words.longAt(tag, 8))) {
                    return false;
                }
                crypt(state, keystream, made, in, inOffset, length, out, outOffset);
                return true;
            } catch (Throwable e) {
                throw unchecked(e);
            }
        }

        /** Makes the first keystream, whose block 0 is Poly1305's key, and returns its length. */
        private int start(int[] state, byte[] keystream) throws Throwable {
            int made = refill(state, keystream);
            Key key = new SecretKeySpec(keystream, 0, 32, "Poly1305");
            INIT.invokeExact(mac, key, (AlgorithmParameterSpec) null);
            return made;
        }

        private static int refill(int[] state, byte[] keystream) throws Throwable {
            int made = (int) BLOCKS.invokeExact(state, keystream);
            state[12] += made / ChaCha20.BLOCK;
            return made;
        }

        private static void crypt(
                int[] state, byte[] keystream, int made, byte[] in, int inOffset, int length, byte[] out, int outOffset)
                throws Throwable {
            int done = Math.min(made - ChaCha20.BLOCK, length);
            xor(keystream, ChaCha20.BLOCK, in, inOffset, done, out, outOffset);
            while (done < length) {
                int piece = Math.min(refill(state, keystream), length - done);
                xor(keystream, 0, in, inOffset + done, piece, out, outOffset + done);
                done += piece;
            }
        }

        private static void xor(byte[] mask, int from, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
            int whole = length & -8;
            for (int at = 0; at < whole; at += 8) {
                Words.putLong(out, outOffset + at, Words.longAt(in, inOffset + at) ^ Words.longAt(mask, from + at));
            }
            for (int at = whole; at < length; at++) {
                out[outOffset + at] = (byte) (in[inOffset + at] ^ mask[from + at]);
            }
        }

        private byte[] tagOf(byte[] aad, int aadBytes, byte[] ciphertext, int offset, int length) throws Throwable {
            absorbPadded(aad, 0, aadBytes);
            absorbPadded(ciphertext, offset, length);
            Words.putLong(lengths, 0, aadBytes);
            Words.putLong(lengths, 8, length);
            absorbPadded(lengths, 0, 16);
            return (byte[]) FINISH.invokeExact(mac);
        }

        /** Long input is cut up for the same reason as in {@link JdkGhash}. */
        private void absorbPadded(byte[] bytes, int offset, int length) throws Throwable {
            for (int left = length; left > 0; left -= PIECE_BYTES) {
                UPDATE.invokeExact(mac, bytes, offset + length - left, Math.min(PIECE_BYTES, left));
            }
            if (length % 16 != 0) {
                UPDATE.invokeExact(mac, ZEROS, 0, 16 - length % 16);
            }
        }
    }

    private static Class<?> providerClass(String name) {
        try {
            return Class.forName("com.sun.crypto.provider." + name);
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    private static MethodHandle constructor(Class<?> type, Class<?>... parameters) {
        try {
            return lookupIn(type).findConstructor(type, MethodType.methodType(void.class, parameters));
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    private static MethodHandle getter(Class<?> type, String name, Class<?> result) {
        try {
            return lookupIn(type).findGetter(type, name, result);
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    private static MethodHandle staticMethod(Class<?> type, String name, Class<?> result, Class<?>... parameters) {
        try {
            return lookupIn(type).findStatic(type, name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    /** The handle takes the instance as an Object, since we cannot name its type. */
    private static MethodHandle method(Class<?> type, String name, Class<?> result, Class<?>... parameters) {
        try {
            MethodHandle method = lookupIn(type).findVirtual(type, name, MethodType.methodType(result, parameters));
            return method.asType(method.type().changeParameterType(0, Object.class));
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    private static MethodHandles.Lookup lookupIn(Class<?> type) throws IllegalAccessException {
        return MethodHandles.privateLookupIn(type, MethodHandles.lookup());
    }

    private static RuntimeException unchecked(Throwable cause) {
        if (cause instanceof Error error) {
            throw error;
        }
        return new IllegalStateException("the JDK's cipher code failed", cause);
    }
}
