package org.ubipri.prisec.cli.options;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.text.Text;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Numbers in options, with or without their unit. */
public final class Units {
    private static final Pattern AMOUNT = Pattern.compile("([0-9]{1,12})\\s*([a-z%]*)");

    private Units() {}

    public static final class Bytes implements ITypeConverter<Integer> {
        private static final Map<String, Integer> UNITS =
                Map.of("", 1, "b", 1, "bytes", 1, "kb", 1_000, "mb", 1_000_000, "kib", 1 << 10, "mib", 1 << 20);

        @Override
        public Integer convert(String text) {
            int most = Envelope.MAX_PAYLOAD_BYTES;
            return read(text, UNITS, most, "a size such as 64, 16KiB or 1MiB, of at most " + most + " bytes");
        }
    }

    public static final class Percent implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return read(text, Map.of("", 1, "%", 1), 100, "a whole percentage from 0 to 100");
        }
    }

    /** An empty value counts as none, as it does in the gateway's settings. */
    static final class Seconds implements ITypeConverter<@Nullable Integer> {
        @Override
        public @Nullable Integer convert(String text) {
            return text.isBlank() ? null : read(text, Map.of("", 1), Integer.MAX_VALUE, "a whole number of seconds");
        }
    }

    private static int read(String text, Map<String, Integer> units, int most, String expected) {
        Matcher amount = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
        Integer unit = amount.matches() ? units.get(amount.group(2)) : null;
        if (unit == null || Long.parseLong(amount.group(1)) * unit > most) {
            throw new TypeConversionException("expected " + expected + ", not " + Text.quote(text));
        }
        return Integer.parseInt(amount.group(1)) * unit;
    }
}
