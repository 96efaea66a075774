package org.ubipri.prisec.gateway.web.limits;

import java.io.IOException;
import java.io.Reader;
import java.util.Set;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.web.Base64Text;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.spi.text.Names;

/** The memory that JSON will take, counted before its tree is made. Whether it is JSON is the parser's to say. */
final class JsonWeight {
    /** Readers copy and escape a text several times over. */
    static final int LONGEST_TEXT = 64 << 10;

    /** A member of an object, with its two marks, takes up to 300 bytes in the tree and in its Fields. */
    private static final int BYTES_PER_MARK = 160;

    private static final int BYTES_PER_CHARACTER = 4;
    private static final int BYTES_PER_BASE64_CHARACTER = 3;
    private static final int LONGEST_NAME = 32;

    private final Set<String> base64Fields;
    private final StringBuilder lastText = new StringBuilder();
    private long marks;
    private long characters;
    private long base64Characters;
    private int length;
    private boolean inText;
    private boolean inBase64;
    private boolean escaped;
    private int zerosDue;

    private JsonWeight(Set<String> base64Fields) {
        this.base64Fields = base64Fields;
    }

    static JsonWeight of(Reader json, Set<String> base64Fields) throws IOException {
        JsonWeight weight = new JsonWeight(base64Fields);
        char[] buffer = new char[8192];
        for (int read = json.read(buffer); read >= 0; read = json.read(buffer)) {
            for (int i = 0; i < read; i++) {
                if (weight.inText) {
                    weight.within(buffer[i]);
                } else {
                    weight.between(buffer[i]);
                }
            }
        }
        return weight;
    }

    long treeBytes() {
        return marks * BYTES_PER_MARK + characters * BYTES_PER_CHARACTER;
    }

    long base64Bytes() {
        return base64Characters * BYTES_PER_BASE64_CHARACTER;
    }

    @Override
    public String toString() {
        return marks + " names and values, with " + characters + " characters of text";
    }

    private void between(char c) {
        if (c == '"') {
            inText = true;
            length = 0;
            lastText.setLength(0);
        } else if (c == ':' || c == ',' || c == '[' || c == '{') {
            marks++;
            inBase64 = c == ':' && base64Fields.contains(Names.fold(lastText.toString()));
        }
    }

    private void within(char c) {
        if (c == '"' && !escaped) {
            inText = false;
            inBase64 = false;
            zerosDue = 0;
            return;
        }
        // One character beyond Latin-1 would double the size of the whole string.
        boolean wide = c > 0xff || (zerosDue > 0 && c != '0');
        zerosDue = escaped && c == 'u' ? 2 : Math.max(0, zerosDue - 1);
        escaped = c == '\\' && !escaped;
        if (++length <= LONGEST_NAME) {
            lastText.append(c);
        }
        if (inBase64 && !wide) {
            base64Characters++;
        } else {
            countAsText();
        }
    }

    private void countAsText() {
        if (length > LONGEST_TEXT) {
            throw inBase64 ? new InvalidInputException(Base64Text.EXPECTED) : textTooLong();
        }
        inBase64 = false;
        characters++;
    }

    static Problem textTooLong() {
        return new Problem(
                Problem.Code.TOO_LARGE, "a name or a text is longer than the limit of " + LONGEST_TEXT + " characters");
    }
}
