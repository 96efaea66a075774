package org.ubipri.prisec.gateway.documents;

import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.Set;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Names;

/** Applies {@link DocumentLimits} to JSON on its way into Gson, which limits neither values nor the length of a string. */
public final class LimitedJsonReader extends Reader {
    private static final int LONGEST_NAME = 32;

    private final Reader json;
    private final Set<String> base64Fields;
    private final StringBuilder lastString = new StringBuilder();
    private long values;
    private int length;
    private boolean inString;
    private boolean inBase64;
    private boolean escaped;
    private int zerosDue;
    private boolean beyondLatin1;

    /** The values of {@code base64Fields} may have any length. */
    public LimitedJsonReader(Reader json, Set<String> base64Fields) {
        this.json = json;
        this.base64Fields = base64Fields;
    }

    @Override
    public int read(char[] into, int offset, int most) throws IOException {
        int read;
        try {
            read = json.read(into, offset, most);
        } catch (CharacterCodingException e) {
            throw new InvalidInputException("this is not UTF-8 text; save it again as UTF-8");
        }
        for (int i = offset; i < offset + read; i++) {
            if (inString) {
                checkInString(into[i]);
            } else {
                checkBetweenStrings(into[i]);
            }
        }
        return read;
    }

    @Override
    public void close() throws IOException {
        json.close();
    }

    private void checkBetweenStrings(char c) {
        if (c == '"') {
            inString = true;
            beyondLatin1 = false;
            zerosDue = 0;
            length = 0;
            lastString.setLength(0);
        } else if (c == ':' || c == ',' || c == '[' || c == '{') {
            DocumentLimits.checkValues(++values);
            inBase64 = c == ':' && base64Fields.contains(Names.fold(lastString.toString()));
        }
    }

    private void checkInString(char c) {
        if (c == '"' && !escaped) {
            inString = false;
            return;
        }
        beyondLatin1 |= c > 0xff || (zerosDue > 0 && c != '0');
        zerosDue = escaped && c == 'u' ? 2 : Math.max(0, zerosDue - 1);
        escaped = c == '\\' && !escaped;
        if (++length <= LONGEST_NAME) {
            lastString.append(c);
        } else if (!inBase64) {
            DocumentLimits.checkTextLength(length);
        } else if (beyondLatin1 && length > DocumentLimits.MAX_TEXT_LENGTH) {
            // One such character, even as an escape, would double the memory of the whole string.
            throw new InvalidInputException(Base64Text.EXPECTED);
        }
    }
}
