package org.ubipri.prisec.gateway.devices;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.ubipri.prisec.spi.ModuleApi;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.suite.Suite;

/** Credentials as a header for prisec-c. Text appears only inside string literals, and never in a name or a comment. */
@ModuleApi
public final class CHeader {
    private static final Pattern SUITES_IN_C = Pattern.compile("(AES|SPECK128|CHACHA20|ASCON|ACORN)-.*");
    private static final long LARGEST_NUMBER = 0xFFFF_FFFFL;
    private static final int BYTES_IN_A_LINE = 8;

    private CHeader() {}

    /** Why prisec-c cannot use these credentials, and what to do about it. */
    public static Optional<String> obstacle(DeviceSecrets secrets) {
        if (!SUITES_IN_C.matcher(secrets.suite().toString()).matches()) {
            return Optional.of(
                    "prisec-c lacks " + secrets.suite() + ", which is the suite of this device's link;"
                            + " set the device's suites to some that prisec-c has, such as CHACHA20-POLY1305, and issue credentials again");
        }
        return secrets.number() > LARGEST_NUMBER
                ? Optional.of("prisec-c takes device numbers below 2^32, and this gateway has used them all")
                : Optional.empty();
    }

    /** The header, secrets and all. Where there is an {@link #obstacle}, it only stops the compiler with that. */
    public static String expose(DeviceSecrets secrets) {
        return obstacle(secrets).map(why -> "#error " + literal(why)).orElseGet(() -> definitions(secrets));
    }

    private static String definitions(DeviceSecrets secrets) {
        return String.join(
                "\n",
                "/* One device's PRISEC credentials. Keep them out of version control, and flash one board with them.",
                " * If that board's boot counter is ever erased, issue new ones. */",
                "#ifndef PRISEC_CREDENTIALS_H",
                "#define PRISEC_CREDENTIALS_H",
                "",
                "#include <prisec.h>",
                "",
                "#define PRISEC_DEVICE_ID " + literal(secrets.device()),
                "#define PRISEC_MQTT_PASSWORD " + literal(secrets.mqttPassword()),
                "#define PRISEC_UP_TOPIC " + literal(LinkTopics.up(secrets.device())),
                "#define PRISEC_DOWN_TOPIC " + literal(LinkTopics.down(secrets.device())),
                "",
                array("prisec_issued_up_key", secrets.upKey()),
                array("prisec_issued_down_key", secrets.downKey()),
                "static const prisec_credentials prisec_issued = {",
                "    &" + symbol(secrets.suite()) + ", " + secrets.number()
                        + "UL, prisec_issued_up_key, prisec_issued_down_key};",
                "",
                "#endif");
    }

    private static String symbol(Suite suite) {
        return "prisec_" + suite.toString().toLowerCase(Locale.ROOT).replace('-', '_');
    }

    private static String array(String name, KeyMaterial key) {
        String hex = key.exposeHex();
        StringBuilder array = new StringBuilder("static const uint8_t " + name + "[] = {");
        for (int i = 0; i < hex.length() / 2; i++) {
            array.append(i % BYTES_IN_A_LINE == 0 ? "\n    0x" : " 0x")
                    .append(hex, 2 * i, 2 * i + 2)
                    .append(',');
        }
        return array.append("\n};").toString();
    }

    /** An octal escape ends after three digits, where a hex one would run on. A question mark could start a trigraph. */
    static String literal(String text) {
        StringBuilder literal = new StringBuilder("\"");
        for (byte unit : text.getBytes(UTF_8)) {
            boolean plain = unit >= ' ' && unit <= '~' && "\"\\?".indexOf(unit) < 0;
            literal.append(plain ? Character.toString(unit) : String.format(Locale.ROOT, "\\%03o", unit & 0xFF));
        }
        return literal.append('"').toString();
    }
}
