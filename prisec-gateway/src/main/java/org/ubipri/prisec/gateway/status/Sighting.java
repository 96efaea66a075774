package org.ubipri.prisec.gateway.status;

/** What is known of a device's life. Times are in milliseconds, and 0 if there is none. */
record Sighting(long lastSeen, long lastFailedLogin, int battery) {
    static final int NO_BATTERY = -1;
    static final Sighting NONE = new Sighting(0, 0, NO_BATTERY);

    /** This, with whatever a later one knows. */
    Sighting then(Sighting later) {
        return new Sighting(
                later.lastSeen == 0 ? lastSeen : later.lastSeen,
                later.lastFailedLogin == 0 ? lastFailedLogin : later.lastFailedLogin,
                later.battery == NO_BATTERY ? battery : later.battery);
    }

    boolean isFailing() {
        return lastFailedLogin > lastSeen;
    }
}
