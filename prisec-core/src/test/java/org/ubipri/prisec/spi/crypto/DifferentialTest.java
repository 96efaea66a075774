package org.ubipri.prisec.spi.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.engines.AsconAEAD128;
import org.bouncycastle.crypto.engines.LEAEngine;
import org.bouncycastle.crypto.engines.RC6Engine;
import org.bouncycastle.crypto.engines.TwofishEngine;
import org.bouncycastle.crypto.modes.AEADCipher;
import org.bouncycastle.crypto.modes.CCMBlockCipher;
import org.bouncycastle.crypto.modes.GCMBlockCipher;
import org.bouncycastle.crypto.params.AEADParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.bench.ciphers.PlainSpeck;
import org.ubipri.prisec.suite.Suite;

/** Every suite against Bouncy Castle, at lengths around each change of code path, at any offset and overlap. */
@Tag("ciphers")
class DifferentialTest {
    private static final long SEED = Long.getLong("test.seed", 1);
    private static final int MARGIN = 150;

    @ParameterizedTest
    @EnumSource(Suite.class)
    void givesBouncyCastlesBytes(Suite suite) throws Exception {
        Random random = new Random(SEED * 100 + suite.id());
        byte[] key = bytes(random, suite.keyBits() / 8);
        Aead aead = Ciphers.create(suite, KeyMaterial.copyOf(key));
        for (int length : lengths(suite, random)) {
            if (random.nextInt(8) == 0) {
                key = bytes(random, key.length);
                aead = Ciphers.create(suite, KeyMaterial.copyOf(key));
            }
            compare(suite, key, aead, bytes(random, random.nextInt(70)), bytes(random, length), random);
        }
        // CCM writes the length of associated data differently from 65,280 bytes.
        for (int aadBytes : new int[] {0, 1024, 65_279, 65_280}) {
            compare(suite, key, aead, bytes(random, aadBytes), bytes(random, 20), random);
        }
    }

    /** A thread's scratch space passes from key to key. This also outlasts the practice batches. */
    @Test
    void keysThatTakeTurnsOnAThreadDoNotDisturbEachOther() throws Exception {
        Random random = new Random(SEED);
        List<Suite> suites = List.of(Suite.SPECK128_192_GCM, Suite.LEA_128_GCM, Suite.CHACHA20_POLY1305);
        List<byte[]> keys =
                suites.stream().map(suite -> bytes(random, suite.keyBits() / 8)).toList();
        List<Aead> aeads = IntStream.range(0, 3)
                .mapToObj(i -> Ciphers.create(suites.get(i), KeyMaterial.copyOf(keys.get(i))))
                .toList();
        for (int turn = 0; turn < 1500; turn++) {
            int i = random.nextInt(3);
            compare(
                    suites.get(i),
                    keys.get(i),
                    aeads.get(i),
                    bytes(random, 16),
                    bytes(random, random.nextInt(3000)),
                    random);
        }
    }

    /** The JDK's ChaCha20 and Poly1305 are other code once they are compiled, and ours makes other batches. */
    @Test
    void chaCha20StaysRightOnceItIsCompiled() throws Exception {
        Random random = new Random(SEED);
        Suite suite = Suite.CHACHA20_POLY1305;
        byte[] key = bytes(random, 32);
        Aead aead = Ciphers.create(suite, KeyMaterial.copyOf(key));
        for (int turn = 0; turn < 8000; turn++) {
            compare(suite, key, aead, bytes(random, turn % 40), bytes(random, turn % 2200), random);
        }
        for (int length : lengths(suite, random)) {
            compare(suite, key, aead, bytes(random, random.nextInt(600)), bytes(random, length), random);
        }
    }

    /** Random input almost never brings Poly1305 to its largest limbs, or its sum to the edge of the modulus. */
    @Test
    void poly1305CarriesAtItsExtremes() {
        Random random = new Random(SEED);
        for (int trial = 0; trial < 3000; trial++) {
            byte[] key = new byte[32];
            byte[] message = new byte[16 * (1 + trial % 4)];
            Arrays.fill(key, trial % 5 == 0 ? 0 : 16, 32, (byte) -1);
            key[0] = (byte) (1 + trial % 3);
            Arrays.fill(message, (byte) -1);
            message[0] -= (byte) random.nextInt(12);
            message[message.length - 1] >>>= 24 + random.nextInt(2);
            var reference = new org.bouncycastle.crypto.macs.Poly1305();
            reference.init(new KeyParameter(key));
            reference.update(message, 0, message.length);
            byte[] expected = new byte[16];
            reference.doFinal(expected, 0);

            Poly1305 mac = new Poly1305();
            mac.start(key);
            mac.absorbPadded(message, 0, message.length);
            byte[] tag = new byte[16];
            mac.finish(tag, 0);

            assertThat(tag).as("trial %d", trial).isEqualTo(expected);
        }
    }

    private static List<Integer> lengths(Suite suite, Random random) {
        List<Integer> lengths = new ArrayList<>();
        for (int length = 0; length <= 130; length++) {
            lengths.add(length);
        }
        int block = suite == Suite.CHACHA20_POLY1305 ? 64 : 16;
        int batch = 16 * Scratch.LANES / block;
        // Each count of blocks up to beyond the least batch, alone and after a full batch.
        for (int blocks = 0; blocks <= 70; blocks++) {
            lengths.add(block * blocks + random.nextInt(3) * random.nextInt(block / 2));
            lengths.add(block * (batch + blocks) + random.nextInt(3) * random.nextInt(block / 2));
        }
        for (int batches = 1; batches <= 2; batches++) {
            for (int near : new int[] {-block, -1, 0, 1, block - 1, block, block + 1}) {
                lengths.add(block * batches * batch + near);
            }
        }
        for (int i = 0; i < 6; i++) {
            lengths.add(random.nextInt(150_000));
        }
        lengths.replaceAll(length -> Math.min(length, suite.maxPayloadBytes()));
        return lengths;
    }

    private static void compare(Suite suite, byte[] key, Aead aead, byte[] aad, byte[] plaintext, Random random)
            throws InvalidCipherTextException {
        byte[] nonce = bytes(random, Ciphers.nonceBytes(suite));
        byte[] sealed = reference(suite, key, nonce, aad, plaintext);
        int length = plaintext.length;
        byte[] roomyAad = bytes(random, aad.length + random.nextInt(20));
        System.arraycopy(aad, 0, roomyAad, 0, aad.length);
        String what = suite + ", " + length + " bytes, seed " + SEED;

        Layout sealing = new Layout(plaintext, sealed, random);
        aead.seal(nonce, roomyAad, aad.length, sealing.in, sealing.from, length, sealing.out, sealing.to);
        assertThat(sealing.firstWrongByte()).as("sealing " + what).isEqualTo(-1);

        Layout opening = new Layout(sealed, plaintext, random);
        assertThat(aead.open(nonce, roomyAad, aad.length, opening.in, opening.from, length, opening.out, opening.to))
                .as(what)
                .isTrue();
        assertThat(opening.firstWrongByte()).as("opening " + what).isEqualTo(-1);

        byte[] victim = List.of(sealed, nonce, aad.length > 0 ? aad : sealed).get(random.nextInt(3));
        victim[random.nextInt(victim.length)] ^= (byte) (1 << random.nextInt(8));
        Layout forged = new Layout(sealed, new byte[length], random);
        assertThat(aead.open(nonce, aad, forged.in, forged.from, length, forged.out, forged.to))
                .as("forged " + what)
                .isFalse();
        assertThat(forged.firstWrongByte()).as("wiping " + what).isEqualTo(-1);
    }

    /** Input and output among random bytes: in two arrays, in place, or overlapping either way. */
    private static final class Layout {
        final byte[] in;
        final byte[] out;
        final int from;
        final int to;
        private final byte[] expected;

        Layout(byte[] input, byte[] output, Random random) {
            int kind = random.nextInt(4);
            in = bytes(random, Math.max(input.length, output.length) + MARGIN);
            out = kind == 0 ? bytes(random, in.length) : in;
            int spread = random.nextBoolean() ? MARGIN : 18;
            from = random.nextInt(spread);
            to = kind == 1 ? from : random.nextInt(spread);
            System.arraycopy(input, 0, in, from, input.length);
            expected = out.clone();
            System.arraycopy(output, 0, expected, to, output.length);
        }

        int firstWrongByte() {
            return Arrays.mismatch(out, expected);
        }
    }

    private static byte[] reference(Suite suite, byte[] key, byte[] nonce, byte[] aad, byte[] plaintext)
            throws InvalidCipherTextException {
        byte[] sealed = new byte[plaintext.length + suite.tagBits() / 8];
        if (suite == Suite.ACORN_128) {
            // Bouncy Castle has no ACORN. Published answers hold its plain layout, and this holds the others to that.
            new Acorn128(key).seal(nonce, aad, plaintext, 0, plaintext.length, sealed, 0);
            return sealed;
        }
        AEADCipher cipher = bouncyCastle(suite);
        cipher.init(true, new AEADParameters(new KeyParameter(key), suite.tagBits(), nonce, aad));
        cipher.doFinal(sealed, cipher.processBytes(plaintext, 0, plaintext.length, sealed, 0));
        return sealed;
    }

    private static AEADCipher bouncyCastle(Suite suite) {
        boolean ccm = suite.name().contains("CCM");
        return switch (suite.name().substring(0, suite.name().indexOf('_'))) {
            case "AES" ->
                ccm
                        ? CCMBlockCipher.newInstance(AESEngine.newInstance())
                        : GCMBlockCipher.newInstance(AESEngine.newInstance());
            case "SPECK128" ->
                ccm ? CCMBlockCipher.newInstance(new PlainSpeck()) : GCMBlockCipher.newInstance(new PlainSpeck());
            case "RC6" -> GCMBlockCipher.newInstance(new RC6Engine());
            case "TWOFISH" -> GCMBlockCipher.newInstance(new TwofishEngine());
            case "LEA" -> GCMBlockCipher.newInstance(new LEAEngine());
            case "CHACHA20" -> new org.bouncycastle.crypto.modes.ChaCha20Poly1305();
            default -> new AsconAEAD128();
        };
    }

    private static byte[] bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
