package org.ubipri.prisec.spi.crypto;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.util.function.Supplier;
import org.ubipri.prisec.spi.JdkOnly;

/**
 * The processor's AES and carry-less multiplication, where {@code java.base/com.sun.crypto.provider} is open to us. No other
 * class touches the JDK's internals. {@link FastPath} loads it.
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
    boolean prefersProvider() {
        return Supported.INSTRUCTIONS && !Supported.AES;
    }

    /** What this JVM can do, found once. The halves stand apart, since a JDK may change one and keep the other. */
    @JdkOnly
    private static final class Supported {
        /** Only the optimising compiler uses the instructions. Without them the JDK's GHASH is far slower than ours. */
        static final boolean INSTRUCTIONS = !option("UseAES").equals("false")
                && !option("UseCLMUL").equals("false")
                && !option("TieredStopAtLevel").matches("[0-3]");

        static final boolean GHASH =
                INSTRUCTIONS && gives(() -> new Speck128(new byte[16]), 0x2fe04a3b07021f9fL, 0xf601dfdf45e4646dL);
        static final boolean AES =
                GHASH && gives(() -> new JdkAes(new byte[16]), 0x851da3bbb1c2ef48L, 0xba2633117c7c7f50L);

        /** Seals 100 zeros with 20 of associated data, and does so twice to show that no state is left over. */
        private static boolean gives(Supplier<BlockCipher> maker, long tagStart, long tagEnd) {
            try {
                BlockCipher cipher = maker.get();
                Aead gcm = new Gcm(cipher, JdkGhash.of(Gcm.hashKey(cipher)));
                byte[] sealed = new byte[116];
                for (int time = 0; time < 2; time++) {
                    gcm.seal(new byte[12], new byte[20], new byte[100], 0, 100, sealed, 0);
                }
                return Words.isTag(sealed, 100, tagStart, tagEnd);
            } catch (RuntimeException | LinkageError e) {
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
        private static final ProviderClass GHASH = new ProviderClass("GHASH");
        private static final MethodHandle NEW = GHASH.constructor(byte[].class);
        private static final MethodHandle STATE = GHASH.getter("state", long[].class);
        private static final MethodHandle UPDATE =
                MethodHandles.dropReturn(GHASH.method("update", int.class, byte[].class, int.class, int.class));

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
        private static final ProviderClass AES = new ProviderClass("AESCrypt");
        private static final MethodHandle NEW = AES.constructor();
        private static final MethodHandle ENCRYPT =
                AES.method("encryptBlock", void.class, byte[].class, int.class, byte[].class, int.class);

        private static final ProviderClass MODE = new ProviderClass("CounterMode");
        private static final MethodHandle NEW_MODE = MODE.constructor(new ProviderClass("SymmetricCipher").type);
        private static final MethodHandle COUNTER = MODE.getter("counter", byte[].class);
        private static final MethodHandle INIT =
                MODE.method("init", void.class, boolean.class, String.class, byte[].class, byte[].class);
        private static final MethodHandle CRYPT =
                MODE.method("encrypt", int.class, byte[].class, int.class, int.class, byte[].class, int.class);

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

    /** A class of the JDK's provider. Its handles take the instance as an Object, since we cannot name its type. */
    @JdkOnly
    private static final class ProviderClass {
        final Class<?> type;
        private final MethodHandles.Lookup lookup;

        ProviderClass(String name) {
            try {
                type = Class.forName("com.sun.crypto.provider." + name);
                lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
            } catch (ReflectiveOperationException e) {
                throw unchecked(e);
            }
        }

        MethodHandle constructor(Class<?>... parameters) {
            try {
                return lookup.findConstructor(type, MethodType.methodType(void.class, parameters));
            } catch (ReflectiveOperationException e) {
                throw unchecked(e);
            }
        }

        MethodHandle getter(String name, Class<?> result) {
            try {
                return lookup.findGetter(type, name, result);
            } catch (ReflectiveOperationException e) {
                throw unchecked(e);
            }
        }

        MethodHandle method(String name, Class<?> result, Class<?>... parameters) {
            try {
                MethodHandle method = lookup.findVirtual(type, name, MethodType.methodType(result, parameters));
                return method.asType(method.type().changeParameterType(0, Object.class));
            } catch (ReflectiveOperationException e) {
                throw unchecked(e);
            }
        }
    }

    private static RuntimeException unchecked(Throwable cause) {
        if (cause instanceof Error error) {
            throw error;
        }
        return new IllegalStateException("the JDK's cipher code failed", cause);
    }
}
