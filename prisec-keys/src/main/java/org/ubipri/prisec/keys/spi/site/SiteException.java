package org.ubipri.prisec.keys.spi.site;

import org.ubipri.prisec.spi.text.Text;

/** A change that is well formed, but does not fit what the site already has. */
public final class SiteException extends RuntimeException {
    public enum Code {
        NOT_FOUND,
        OVERLAP,
        IN_USE
    }

    private final Code code;

    public SiteException(Code code, String message) {
        super(message);
        this.code = code;
    }

    public static SiteException notFound(String what, String id) {
        return new SiteException(Code.NOT_FOUND, "there is no " + what + " " + Text.quote(id));
    }

    public Code code() {
        return code;
    }
}
