package org.ubipri.prisec.spi.text;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.Locale;
import org.ubipri.prisec.InvalidInputException;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Turns saved files into text, and other people's text into something safe to print. */
public final class Text {
    private static final int LONGEST_QUOTE = 80;

    private Text() {}

    /**
     * PRISEC's one decoder: UTF-8, or UTF-16 with a byte-order mark as Windows tools write it. The mark is left out, and
     * anything else throws {@link java.nio.charset.CharacterCodingException}.
     */
    public static Reader reader(InputStream in) {
        return new UnicodeReader(in);
    }

    /** The text that {@link #reader} finds in a file. Otherwise the error names the first line that is not text. */
    public static String decode(byte[] file) {
        char[] chars = new char[file.length + 1];
        int length = 0;
        try (Reader in = reader(new ByteArrayInputStream(file))) {
            for (int read = 0; read >= 0; read = in.read(chars, length, chars.length - length)) {
                length += read;
            }
        } catch (IOException e) {
            throw notText(new String(chars));
        }
        String text = new String(chars, 0, length);
        // UTF-16 without its mark passes for UTF-8, with a zero beside each letter.
        if (text.indexOf(0) >= 0) {
            throw notText(text);
        }
        return text;
    }

    /** The fault is at the first zero, which is also what a buffer holds beyond the characters that were decoded. */
    private static InvalidInputException notText(String decoded) {
        return new InvalidInputException("line " + lineAt(decoded, decoded.indexOf(0))
                + " is not UTF-8 text; save the file again as UTF-8 (in a spreadsheet, as CSV UTF-8)");
    }

    /** The line that a character is on, from 1, with any line ending. */
    public static int lineAt(String text, int index) {
        int line = 1;
        for (int i = 0; i < index; i++) {
            line += text.charAt(i) == '\n' || (text.charAt(i) == '\r' && !text.startsWith("\n", i + 1)) ? 1 : 0;
        }
        return line;
    }

    /** Without the spaces around it, and what passes for one in text from a web page or a spreadsheet. */
    public static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (start < end && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isSpace(char c) {
        return c <= ' ' || Character.isSpaceChar(c) || c == '\u200b' || c == '\uFEFF';
    }

    /** A text file that ships in PRISEC's jars. */
    public static String resource(Class<?> beside, String name) {
        try (InputStream in = beside.getResourceAsStream(name)) {
            if (in == null) {
                throw new IllegalStateException(name + " is missing from PRISEC's jars");
            }
            return decode(readAll(in));
        } catch (IOException e) {
            throw new IllegalStateException(name + " cannot be read from PRISEC's jars", e);
        }
    }

    /** Android 5 lacks readAllBytes, and Bouncy Castle's version costs half a second to check its jar's signature. */
    public static byte[] readAll(InputStream in) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
            bytes.write(buffer, 0, read);
        }
        return bytes.toByteArray();
    }

    public static String withoutByteOrderMark(String text) {
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    /** Quotes a value for an error message or a log, shortened and on one line. */
    public static String quote(String value) {
        boolean cut = value.length() > LONGEST_QUOTE;
        return "'" + printable(cut ? value.substring(0, LONGEST_QUOTE) + "..." : value) + "'";
    }

    /** Escapes the characters that could start a new log line or command a terminal. */
    public static String printable(String value) {
        StringBuilder out = new StringBuilder(value.length());
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (Character.isISOControl(c) || c == '\u2028' || c == '\u2029') {
                out.append(String.format(Locale.ROOT, "\\u%04x", (int) c));
            } else {
                out.append(c);
            }
        }
        return out.toString();
    }
}
