package org.ubipri.prisec.gateway.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import org.ubipri.prisec.InvalidInputException;

/** Bytes as base64 text in JSON. */
public final class Base64Text {
    static final String EXPECTED = "expected text in base64, such as MjEuNQ== for 21.5";

    private Base64Text() {}

    public static String encode(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    /** Takes either alphabet, with or without padding, and the line breaks that the base64 command adds. */
    public static byte[] decode(Object value) {
        if (!(value instanceof String text)) {
            throw new InvalidInputException(EXPECTED);
        }
        // Tidied in place, since each copy of a payload can take 21 MiB.
        byte[] digits = text.strip().getBytes(ISO_8859_1);
        int length = 0;
        for (byte digit : digits) {
            if (digit != '\n' && digit != '\r') {
                digits[length++] = switch (digit) {
                    case '-' -> '+';
                    case '_' -> '/';
                    default -> digit;
                };
            }
        }
        try {
            ByteBuffer bytes = Base64.getDecoder().decode(ByteBuffer.wrap(digits, 0, length));
            return bytes.limit() == bytes.capacity() ? bytes.array() : Arrays.copyOf(bytes.array(), bytes.limit());
        } catch (IllegalArgumentException e) {
            // Its message would quote a part of the payload.
            throw new InvalidInputException(EXPECTED);
        }
    }
}
