package org.ubipri.prisec.keys.spi.store;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.WireWriter;
import org.ubipri.prisec.suite.Suite;

/** A message key's bytes. A proven key also has an origin, which only its writer is given. */
public record KeySecrets(KeyMaterial key, @Nullable KeyMaterial origin) {
    public static KeySecrets random(Suite suite, Proof proof) {
        int bits = suite.keyBits();
        return new KeySecrets(KeyMaterial.random(bits), proof.isProven() ? KeyMaterial.random(bits) : null);
    }

    /** Reads what {@link #joined} gives. */
    public static KeySecrets split(KeyMaterial joined, Suite suite) {
        byte[] bytes = joined.exposeBytes();
        int length = suite.keyBits() / 8;
        return new KeySecrets(
                KeyMaterial.copyOf(Arrays.copyOf(bytes, length)),
                bytes.length == length ? null : KeyMaterial.copyOf(Arrays.copyOfRange(bytes, length, bytes.length)));
    }

    /** The key and then the origin, to be wrapped as one. */
    public KeyMaterial joined() {
        return origin == null
                ? key
                : KeyMaterial.copyOf(new WireWriter()
                        .bytes(key.exposeBytes())
                        .bytes(origin.exposeBytes())
                        .toBytes());
    }
}
