package org.ubipri.prisec.spi.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Suite;

/** Seals and opens under the key that one salt derives from a shared secret. The caller owns the counter. Not thread-safe. */
public final class SharedCipher {
    private static final int SALT_BYTES = 16;

    /** The longest header and tag. */
    public static final int MAX_OVERHEAD_BYTES = 2 + SALT_BYTES + 5 + 16;

    private final Suite suite;
    private final byte[] salt;
    private final FrameCipher cipher;

    /** A message under a shared secret whose header has been read, but not yet authenticated. */
    public static final class Header {
        private final WireReader in = new WireReader(new byte[0], 0);

        /** The suite's id and the salt, which together name a key. */
        private final byte[] source = new byte[1 + SALT_BYTES];

        private Suite suite = Suite.AES_128_GCM;
        private long counter;
        private int bytes;

        /** Becomes the header in part of a buffer, and allocates nothing. */
        public Header read(byte[] frame, int offset, int length) throws BadFrameException {
            in.reset(frame, offset, length);
            WireReader.require(FrameType.of(length == 0 ? 0 : in.u8()) == FrameType.SHARED_MESSAGE);
            for (int i = 0; i < source.length; i++) {
                source[i] = (byte) in.u8();
            }
            if (source[0] != suite.id()) {
                suite = Suite.byId(source[0]).orElseThrow(() -> new BadFrameException(Reason.UNSUPPORTED_VERSION));
            }
            counter = in.counter();
            bytes = in.position() - offset;
            return this;
        }

        public Suite suite() {
            return suite;
        }

        public byte[] salt() {
            return Arrays.copyOfRange(source, 1, source.length);
        }

        /** Not a copy: it changes with the next {@link #read}. */
        public byte[] source() {
            return source;
        }

        public long counter() {
            return counter;
        }

        /** The length of the payload behind it; negative if the frame is too short for a tag. */
        public int payloadBytes() {
            return in.remaining() - suite.tagBits() / 8;
        }
    }

    public SharedCipher(KeyMaterial secret, Suite suite, byte[] salt) {
        byte[] info = new WireWriter()
                .bytes("prisec shared 1".getBytes(US_ASCII))
                .u8(suite.id())
                .toBytes();
        HKDFBytesGenerator hkdf = new HKDFBytesGenerator(new SHA256Digest());
        hkdf.init(new HKDFParameters(secret.exposeBytes(), salt, info));
        byte[] key = new byte[suite.keyBits() / 8];
        hkdf.generateBytes(key, 0, key.length);
        this.suite = suite;
        this.salt = salt.clone();
        this.cipher = new FrameCipher(suite, KeyMaterial.copyOf(key));
    }

    /** A key that nobody has sealed under, so its counter may start at 0. */
    public static SharedCipher withNewSalt(KeyMaterial secret, Suite suite) {
        return new SharedCipher(
                secret, suite, KeyMaterial.random(8 * SALT_BYTES).exposeBytes());
    }

    public byte[] seal(long counter, String topic, byte[] payload) {
        int headerBytes = begin(counter, topic);
        byte[] frame = new byte[cipher.frameBytes(headerBytes, payload.length)];
        cipher.seal(headerBytes, payload, 0, payload.length, frame, 0);
        return frame;
    }

    /** Seals into the caller's buffer, and returns the frame's length. */
    public int seal(long counter, String topic, byte[] payload, int offset, int length, byte[] frame, int frameOffset) {
        return cipher.seal(begin(counter, topic), payload, offset, length, frame, frameOffset);
    }

    /** Opens the frame that {@code header} was last read from. */
    public void open(Header header, byte[] frame, String topic, byte[] payload, int offset) throws BadFrameException {
        int length = cipher.bodyBytes(header.bytes, header.bytes + header.in.remaining());
        begin(header.counter, topic);
        cipher.open(frame, header.in.position(), length, payload, offset);
    }

    /** Returns the header's length. A header has one encoding, so the opener can write it again. */
    private int begin(long counter, String topic) {
        WireWriter associatedData = cipher.begin(0, counter)
                .u8(FrameType.SHARED_MESSAGE.firstByte())
                .u8(suite.id())
                .bytes(salt)
                .counter(counter);
        int headerBytes = associatedData.length();
        associatedData.str(topic);
        return headerBytes;
    }
}
