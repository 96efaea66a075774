package org.ubipri.prisec.gateway.devices;

import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.ubipri.prisec.keys.spi.link.Passwords;

/** The form of a code: 140 random bits in Crockford's Base32, which has no two characters that look alike. */
final class EnrolmentCodes {
    private static final String ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    private static final int GROUPS = 7;
    private static final int GROUP_LENGTH = 4;
    private static final SecureRandom RANDOM = new SecureRandom();

    private EnrolmentCodes() {}

    static String random() {
        StringJoiner code = new StringJoiner("-");
        for (int i = 0; i < GROUPS; i++) {
            code.add(RANDOM.ints(GROUP_LENGTH, 0, ALPHABET.length())
                    .mapToObj(digit -> ALPHABET.substring(digit, digit + 1))
                    .collect(Collectors.joining()));
        }
        return code.toString();
    }

    /** It is the same in any letter case, with any dashes, spaces and quotes, and with O for 0, or I or L for 1. */
    static byte[] hash(String typed) {
        return Passwords.hash(Normalizer.normalize(typed, Normalizer.Form.NFKC)
                .toUpperCase(Locale.ROOT)
                .replaceAll("[^\\p{L}\\p{N}]", "")
                .replace('O', '0')
                .replaceAll("[IL]", "1"));
    }
}
