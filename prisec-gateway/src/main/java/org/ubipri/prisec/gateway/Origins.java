package org.ubipri.prisec.gateway;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.rollback.OlderDatabaseException;
import org.ubipri.prisec.spi.ModuleApi;

/** Where settings came from, for the errors of code that knows a setting only by its option or its value. */
@ModuleApi
public final class Origins {
    private final List<Given> settings = new ArrayList<>();

    private record Given(String option, String value, String origin) {}

    /** The value must not be a password, since the note on an error would show that its words hold it. */
    public void add(String option, String value, String origin) {
        settings.add(new Given(option, value, origin));
    }

    /** The same failure, with the origin of each setting that it speaks of. */
    public RuntimeException named(RuntimeException failure) {
        String message = failure.getMessage();
        if (message == null || failure instanceof OlderDatabaseException) {
            return failure;
        }
        List<String> origins = settings.stream()
                .filter(given -> mentions(message, given.option()) || mentions(message, given.value()))
                .map(Given::origin)
                .filter(origin -> !mentions(message, origin))
                .distinct()
                .toList();
        if (origins.isEmpty()) {
            return failure;
        }
        String named = message + " (set by " + String.join(" and ", origins) + ")";
        return failure instanceof InvalidInputException
                ? new InvalidInputException(named)
                : new IllegalStateException(named, failure);
    }

    /** One or two characters, such as a port of 0, would be found by chance. */
    private static boolean mentions(String message, String word) {
        return word.length() > 2
                && Pattern.compile("(?<![\\w./-])" + Pattern.quote(word) + "(?![\\w/-])")
                        .matcher(message)
                        .find();
    }
}
