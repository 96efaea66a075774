package org.ubipri.prisec.keys.spi.store;

/** A part of the site that a transaction holds, so that no other service changes it meanwhile. */
public record StoreLock(Kind kind, String id, boolean shared) {
    /** Everything. It excludes all other locks. */
    public static final StoreLock SITE = new StoreLock(Kind.SITE, "", false);

    public enum Kind {
        SITE,
        ENVIRONMENT,
        DEVICE
    }

    /** For changing an environment's levels, and the readers, keys and holders of its channels. */
    public static StoreLock environment(String id) {
        return new StoreLock(Kind.ENVIRONMENT, id, false);
    }

    /** For relying on those. With a device's lock, it allows adding and changing that device's keys there. */
    public static StoreLock sharedEnvironment(String id) {
        return new StoreLock(Kind.ENVIRONMENT, id, true);
    }

    /** For using up the numbers of a device's requests. */
    public static StoreLock device(String id) {
        return new StoreLock(Kind.DEVICE, id, false);
    }
}
