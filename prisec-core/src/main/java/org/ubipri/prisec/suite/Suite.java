package org.ubipri.prisec.suite;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.spi.text.Names;

/** An authenticated cipher at one key size. {@link #toString()} gives its written name, such as AES-128-GCM. */
public enum Suite {
    AES_128_GCM(1, 128, 128),
    AES_192_GCM(2, 192, 128),
    AES_256_GCM(3, 256, 128),
    RC6_128_GCM(4, 128, 128),
    RC6_192_GCM(5, 192, 128),
    RC6_256_GCM(6, 256, 128),
    TWOFISH_128_GCM(7, 128, 128),
    TWOFISH_192_GCM(8, 192, 128),
    TWOFISH_256_GCM(9, 256, 128),
    SPECK128_128_GCM(10, 128, 128),
    SPECK128_192_GCM(11, 192, 128),
    SPECK128_256_GCM(12, 256, 128),
    LEA_128_GCM(13, 128, 128),
    LEA_192_GCM(14, 192, 128),
    LEA_256_GCM(15, 256, 128),
    CHACHA20_POLY1305(16, 256, 128),
    AES_128_CCM_8(17, 128, 64),
    AES_192_CCM_8(18, 192, 64),
    AES_256_CCM_8(19, 256, 64),
    SPECK128_128_CCM_8(20, 128, 64),
    SPECK128_192_CCM_8(21, 192, 64),
    SPECK128_256_CCM_8(22, 256, 64),
    ASCON_AEAD128(23, 128, 128),
    ACORN_128(24, 128, 128);

    private static final List<Suite> BY_ID = List.of(values());
    private static final int CCM_MAX_PAYLOAD_BYTES = 65_535;

    private final int id;
    private final Strength strength;
    private final String writtenName = name().replace('_', '-');
    private final int maxPayloadBytes = name().contains("CCM") ? CCM_MAX_PAYLOAD_BYTES : Integer.MAX_VALUE;

    Suite(int id, int keyBits, int tagBits) {
        this.id = id;
        this.strength = new Strength(keyBits, tagBits);
    }

    /** Reads a suite's name in any letter case. */
    public static Suite parse(String name) {
        return Names.find("suite", name, BY_ID, Map.of());
    }

    /** The suite with this number on the wire, if this release knows it. */
    public static Optional<Suite> byId(int id) {
        return id >= 1 && id <= BY_ID.size() ? Optional.of(BY_ID.get(id - 1)) : Optional.empty();
    }

    /** Its number on the wire. */
    public int id() {
        return id;
    }

    public Strength strength() {
        return strength;
    }

    public int keyBits() {
        return strength.keyBits();
    }

    public int tagBits() {
        return strength.tagBits();
    }

    /** The longest payload that the suite itself can seal. */
    public int maxPayloadBytes() {
        return maxPayloadBytes;
    }

    @Override
    public String toString() {
        return writtenName;
    }
}
