package org.ubipri.prisec.selection.internal.policy;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;

/** Reads the fields of a policy so that no mistake goes unnoticed. */
final class PolicyFields {
    private PolicyFields() {}

    /** A value that was left blank by mistake would fall back to one that may allow more. */
    static void refuseBlank(Fields fields, String name) {
        if (!fields.has(name) && fields.names().stream().map(Names::fold).anyMatch(Names.fold(name)::equals)) {
            throw new InvalidInputException(name, "this field is blank; give it a value, or remove it");
        }
    }

    static <K, V> Map<K, V> byName(Fields fields, Function<String, K> parseName, BiFunction<K, Object, V> readValue) {
        Map<K, V> read = new LinkedHashMap<>();
        for (String name : fields.names()) {
            K key = Fields.at(name, () -> parseName.apply(name));
            if (read.put(key, fields.value(name, value -> readValue.apply(key, value))) != null) {
                throw new InvalidInputException(Text.printable(name), key + " is given twice; keep one");
            }
        }
        return read;
    }
}
