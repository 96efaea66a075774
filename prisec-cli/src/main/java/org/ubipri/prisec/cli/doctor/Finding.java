package org.ubipri.prisec.cli.doctor;

/** What one check found, with the fix if it needs one. */
record Finding(Verdict verdict, String text) {
    enum Verdict {
        OK,
        /** It cannot be seen with this login, or was not tried. */
        UNKNOWN,
        /** A site works, within a limit that its operator should know. */
        WARNING,
        PROBLEM
    }

    static Finding ok(String text) {
        return new Finding(Verdict.OK, text);
    }

    static Finding unknown(String text) {
        return new Finding(Verdict.UNKNOWN, text);
    }

    static Finding warning(String text) {
        return new Finding(Verdict.WARNING, text);
    }

    static Finding problem(String text) {
        return new Finding(Verdict.PROBLEM, text);
    }
}
