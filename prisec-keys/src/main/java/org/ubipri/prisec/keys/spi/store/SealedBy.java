package org.ubipri.prisec.keys.spi.store;

import org.ubipri.prisec.spi.protocol.Abilities;

/** Who seals under a key, which limits the proofs that it can have. The names are stored. */
public enum SealedBy {
    DEVICE,
    SIGNING_DEVICE,
    /** On a device's behalf. The envelope does not pass through that device's frames. */
    GATEWAY;

    public static SealedBy of(Abilities abilities) {
        return abilities.hasSignatures() ? SIGNING_DEVICE : DEVICE;
    }
}
