package org.ubipri.prisec.gateway.documents;

import java.io.StringReader;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.ModuleApi;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Reads a document in JSON or YAML. Both give the same tree, so whoever reads its fields need not know which it was. */
@ModuleApi
public final class Documents {
    private Documents() {}

    public static Fields parse(String jsonOrYaml) {
        return Fields.of(tree(jsonOrYaml));
    }

    /** Maps, lists, strings, numbers and booleans, as {@link Json#parse} gives them. */
    public static Object tree(String jsonOrYaml) {
        String text = Text.withoutByteOrderMark(jsonOrYaml);
        Object tree = text.stripLeading().startsWith("{") ? jsonOrFlowYaml(text) : YamlTree.parse(text);
        if (tree == null) {
            throw new InvalidInputException("expected a JSON or YAML document, but found nothing");
        }
        return tree;
    }

    /** Writes a tree that {@link #tree} reads back unchanged. */
    public static String toYaml(Object tree) {
        DumperOptions style = new DumperOptions();
        style.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        style.setSplitLines(false);
        return new Yaml(style).dump(withPlainNumbers(tree));
    }

    /** SnakeYAML would tag a whole BigDecimal as a float. */
    private static @Nullable Object withPlainNumbers(@Nullable Object value) {
        if (value instanceof Map<?, ?> members) {
            Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
            members.forEach((name, member) -> copy.put(name, withPlainNumbers(member)));
            return copy;
        }
        if (value instanceof List<?> items) {
            return items.stream().map(Documents::withPlainNumbers).toList();
        }
        return value instanceof BigDecimal number && number.scale() <= 0 ? number.toBigInteger() : value;
    }

    private static @Nullable Object jsonOrFlowYaml(String text) {
        try {
            return Json.parse(new LimitedJsonReader(new StringReader(text), Set.of()), text);
        } catch (InvalidInputException notJson) {
            // YAML would take curly quotes for a part of the name.
            if (text.stripLeading().substring(1).stripLeading().startsWith("\u201c")) {
                throw notJson;
            }
            try {
                return YamlTree.parse(text);
            } catch (InvalidInputException notYaml) {
                throw notJson;
            }
        }
    }
}
