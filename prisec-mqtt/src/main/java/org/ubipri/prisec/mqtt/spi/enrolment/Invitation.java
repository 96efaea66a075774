package org.ubipri.prisec.mqtt.spi.enrolment;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.mqtt.spi.tls.PinnedCertificate;
import org.ubipri.prisec.spi.text.Host;
import org.ubipri.prisec.spi.text.Text;

/**
 * All that a device needs to enrol. As one text it is {@code prisec+URL/enrol/CODE/FINGERPRINT}. The scheme is its own so
 * that no scanner or chat program fetches it, and so that an app can claim it. The code never prints.
 *
 * @param url as {@link #checkUrl} gives it
 * @param fingerprint of the certificate to pin, in lower-case hex; null for none
 */
public record Invitation(String url, @Nullable String fingerprint, String code) {
    /** Not java.net.URI, which finds no host in names with an underscore, such as containers have. */
    private static final Pattern URL = Pattern.compile(
            "(https?)://(\\[[^\\]/?@]*\\]|[^:/?#@\\[]+)(?::(\\d{1,5}))?(/(?:[\\w.~/-]|%\\p{XDigit}{2})*)?",
            Pattern.CASE_INSENSITIVE);

    private static final Pattern TEXT = Pattern.compile(
            "[^\\p{L}\\p{N}]*prisec\\+(.+)/enrol/([^/]+?)(?:/([0-9a-f]+))?[^\\p{L}\\p{N}/]*", Pattern.CASE_INSENSITIVE);
    private static final int LONGEST = 1000;
    private static final int HIGHEST_PORT = 65_535;

    public Invitation {
        if (fingerprint != null && !url.startsWith("https:")) {
            throw new InvalidInputException(
                    "a fingerprint is given, but " + url + " is not TLS; write https:// for it");
        }
    }

    /** Takes it with the quotes, spaces and line breaks that copying adds. No error quotes it. */
    public static Invitation parse(String text) {
        String joined = text.replaceAll("[\\s\\p{Z}\\p{Cf}]", "");
        Matcher parts = TEXT.matcher(joined);
        if (joined.length() > LONGEST || !parts.matches()) {
            throw new InvalidInputException("expected an invitation, which starts with prisec+http; copy all of it, or"
                    + " give the code together with the gateway's address");
        }
        String fingerprint = parts.group(3);
        if (fingerprint != null && fingerprint.length() != 64) {
            throw new InvalidInputException("the end of the invitation is damaged; copy all of it again");
        }
        return new Invitation(
                checkUrl(parts.group(1)),
                fingerprint == null ? null : PinnedCertificate.checkFingerprint(fingerprint),
                parts.group(2));
    }

    /** A gateway's REST address in ASCII, without {@code /api/v1}. No error quotes it, since it may hold a password. */
    public static String checkUrl(String typed) {
        Matcher parts = URL.matcher(Text.trim(typed));
        if (typed.length() > LONGEST / 2
                || !parts.matches()
                || (parts.group(3) != null && Integer.parseInt(parts.group(3)) > HIGHEST_PORT)) {
            throw new InvalidInputException(
                    "expected the gateway's REST address with no login or query, such as https://192.0.2.1:8443");
        }
        return parts.group(1).toLowerCase(Locale.ROOT) + "://" + Host.normalize(parts.group(2))
                + (parts.group(3) == null ? "" : ":" + parts.group(3))
                + (parts.group(4) == null ? "" : parts.group(4).replaceFirst("(/api/v1)?/*$", ""));
    }

    /** The one text, code and all. */
    public String expose() {
        return "prisec+" + url + "/enrol/" + code + (fingerprint == null ? "" : "/" + fingerprint);
    }

    @Override
    public String toString() {
        return "an invitation to " + url;
    }
}
