package org.ubipri.prisec.bench.network;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.suite.Suite;

/**
 * The layout of a site whose devices each send once an hour. An environment has a thousand of them, four channels and one
 * reader. The readers are numbered after the writers.
 */
record HourlySite(SeededSite seeded) {
    static final int HOURS_PER_KEY = 24;
    static final int DEVICES_PER_ENVIRONMENT = 1000;
    static final int CHANNELS_PER_ENVIRONMENT = 4;
    static final Suite SUITE = Selector.standard()
            .select(SeededSite.PROFILE, AccessLevel.BASIC, EnvironmentType.PRIVATE)
            .suite();

    /** A tag for the gateway, and one for the reader. */
    static final Proof PROOF = new Proof(Proof.Form.PROVEN, 2);

    int devices() {
        return seeded.devices();
    }

    int environments() {
        return (devices() + DEVICES_PER_ENVIRONMENT - 1) / DEVICES_PER_ENVIRONMENT;
    }

    static int environmentOf(int device) {
        return device / DEVICES_PER_ENVIRONMENT;
    }

    static int channelOf(int device) {
        return environmentOf(device) * CHANNELS_PER_ENVIRONMENT + device % CHANNELS_PER_ENVIRONMENT;
    }

    static String topicOf(int device) {
        return prefixOf(channelOf(device)) + SeededSite.nameOf(device);
    }

    static String prefixOf(int channel) {
        return "e" + channel / CHANNELS_PER_ENVIRONMENT + "/c" + channel % CHANNELS_PER_ENVIRONMENT + "/";
    }

    int readerIn(int environment) {
        return devices() + environment;
    }

    /** A seeded key's bytes and then its origin, which follow from its id. */
    static List<KeyMaterial> secretsOf(long keyId) {
        Random random = new Random(-keyId);
        return Stream.generate(() -> {
                    byte[] bytes = new byte[SUITE.keyBits() / 8];
                    random.nextBytes(bytes);
                    return KeyMaterial.copyOf(bytes);
                })
                .limit(2)
                .toList();
    }
}
