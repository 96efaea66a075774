package org.ubipri.prisec.gateway.web.limits;

/** The memory that a parser of YAML, JSON or CSV may take for a file, counted by the marks that can start a value. */
record FileWeight(long marks, long lines) {
    /** A node of YAML keeps its place in the file, and is then copied into the tree. */
    private static final int BYTES_PER_MARK = 320;

    private static final int BYTES_PER_LINE = 100;

    /** Covers a file that is all marks, and one of the shortest devices that each get credentials. */
    private static final int MOST_PER_BYTE = 512;

    /** Before it is read. With an alias, even a short file can unfold to any size. */
    static long mostFor(Blocks file) {
        return file.contains((byte) '*') ? Long.MAX_VALUE : (long) file.length() * MOST_PER_BYTE;
    }

    static FileWeight of(String text) {
        long marks = 0;
        long lines = 0;
        int stretch = 0;
        char before = '\n';
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '\r' || c == '\n') {
                lines += before == '\r' && c == '\n' ? 0 : 1;
                stretch = 0;
            } else if (isMark(before, c)) {
                marks++;
                stretch = 0;
            } else if (++stretch > JsonWeight.LONGEST_TEXT) {
                throw JsonWeight.textTooLong();
            }
            before = c;
        }
        return new FileWeight(marks, lines);
    }

    long bytes() {
        return marks * BYTES_PER_MARK + lines * BYTES_PER_LINE;
    }

    @Override
    public String toString() {
        return "about " + marks + " values in " + lines + " lines";
    }

    private static boolean isMark(char before, char c) {
        return switch (c) {
            case ',', ';', ':', '[', '{', '\t', '\u0085', '\u2028', '\u2029' -> true;
            case ' ' -> before == '-' || before == '?';
            default -> false;
        };
    }
}
