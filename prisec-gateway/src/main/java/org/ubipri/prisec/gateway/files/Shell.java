package org.ubipri.prisec.gateway.files;

/** For the commands that messages suggest. */
public final class Shell {
    private Shell() {}

    /** As one word of a POSIX shell. */
    public static String quote(String text) {
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
