package org.ubipri.prisec.gateway;

import java.util.Locale;
import org.springframework.util.unit.DataSize;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.ModuleApi;

/** Sizes as operators type them, such as 500, 64KB or 16MiB. */
@ModuleApi
public final class Sizes {
    private Sizes() {}

    /** In bytes. {@code expected} is the error for what is no size, or one outside the bounds. */
    public static long parse(String text, long least, long most, String expected) {
        long bytes;
        try {
            bytes = DataSize.parse(text.toUpperCase(Locale.ROOT).replace("IB", "B"))
                    .toBytes();
        } catch (IllegalArgumentException e) {
            throw new InvalidInputException(expected);
        }
        if (bytes < least || bytes > most) {
            throw new InvalidInputException(expected);
        }
        return bytes;
    }
}
