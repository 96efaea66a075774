package org.ubipri.prisec.spi.topics;

import java.util.regex.Pattern;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;

/** The names of devices, users, environments and channels. Each is safe as a segment of a topic or a path. */
public final class Ids {
    private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");

    private Ids() {}

    public static boolean isValid(String id) {
        return ID.matcher(id).matches();
    }

    public static String check(String id) {
        if (!isValid(id)) {
            throw new InvalidInputException(Text.quote(id) + " is not an id; use 1 to 64 letters, digits, dots, "
                    + "dashes and underscores, starting with a letter or digit");
        }
        return id;
    }

    /** A document may repeat its id, as what a GET returned does, but cannot change it. */
    public static String ofDocument(String id, Fields document) {
        Fields.at("id", () -> check(id));
        if (!document.optionalParsed("id", Ids::check).orElse(id).equals(id)) {
            throw new InvalidInputException("id", "it differs from " + id + "; leave the field out");
        }
        return id;
    }
}
