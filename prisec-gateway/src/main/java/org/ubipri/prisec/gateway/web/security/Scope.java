package org.ubipri.prisec.gateway.web.security;

import java.util.Locale;

/** What a token may do. {@link #ADMIN} may do everything. */
public enum Scope {
    ADMIN,
    READ,
    PRESENCE,
    ENROL,
    METRICS,
    REPORTS,
    /** Held as {@code device:ID}. It counts on a route whose {@code {id}} is that device. */
    DEVICE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
