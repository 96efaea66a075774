package org.ubipri.prisec.spi.text;

import java.net.IDN;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;

/** The host in a URL, read as curl reads it. {@code java.net.URI} has none for names such as Compose's my_broker. */
public final class Host {
    private static final Pattern IPV6 = Pattern.compile("\\[([0-9a-fA-F.]*:[0-9a-fA-F:.]+)(?:%(?:25)?([\\w.-]+))?\\]");
    private static final Pattern NUMBER = Pattern.compile("0x[0-9a-f]{1,8}|0[0-7]{0,11}|[1-9][0-9]{0,9}");

    /** Java follows IDNA 2003, which turns a name with one of these into another owner's. */
    private static final Pattern CHANGED_IN_IDNA_2008 = Pattern.compile("[\u00df\u1e9e\u03c2\u200c\u200d]");

    private Host() {}

    /**
     * In lower-case ASCII, and an IPv4 address as four decimals. IPv6 keeps its brackets and its zone. Errors do not
     * repeat it, since it may be part of a password in a malformed URL.
     */
    public static String normalize(String typed) {
        Matcher ipv6 = IPV6.matcher(typed);
        if (ipv6.matches()) {
            return "[" + ipv6.group(1).toLowerCase(Locale.ROOT) + (ipv6.group(2) == null ? "" : "%" + ipv6.group(2))
                    + "]";
        }
        if (CHANGED_IN_IDNA_2008.matcher(typed).find()) {
            throw new InvalidInputException(
                    "the name can stand for two different hosts; write it in ASCII, as with xn--");
        }
        String name;
        try {
            name = IDN.toASCII(typed, IDN.ALLOW_UNASSIGNED).toLowerCase(Locale.ROOT);
        } catch (IllegalArgumentException e) {
            name = "";
        }
        if (!name.matches("[\\w-][\\w.-]*")) {
            throw new InvalidInputException("that is not a host's name or address; check its spelling");
        }
        String address = asIpv4(name);
        return address == null ? name : address;
    }

    /** As a certificate has it: without brackets, zone or final dot. */
    public static String bare(String host) {
        return withoutZone(host).replaceAll("[\\[\\]]|\\.$", "");
    }

    /** A zone means something on this machine only. */
    public static String withoutZone(String host) {
        return host.replaceFirst("%.*\\]", "]");
    }

    public static boolean isAddress(String bare) {
        return bare.contains(":") || asIpv4(bare) != null;
    }

    /** C's resolver also takes 127.1, 0x7f000001 and octal parts, some of which Java would read as another address. */
    private static @Nullable String asIpv4(String name) {
        String[] parts = name.split("\\.", -1);
        long address = 0;
        for (int i = 0; i < parts.length; i++) {
            int bits = i < parts.length - 1 ? 8 : 32 - 8 * i;
            if (parts.length > 4 || !NUMBER.matcher(parts[i]).matches() || Long.decode(parts[i]) >> bits != 0) {
                return null;
            }
            address = address << bits | Long.decode(parts[i]);
        }
        return (address >> 24) + "." + (address >> 16 & 0xff) + "." + (address >> 8 & 0xff) + "." + (address & 0xff);
    }
}
