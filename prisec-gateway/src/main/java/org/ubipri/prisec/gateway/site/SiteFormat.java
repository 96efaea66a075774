package org.ubipri.prisec.gateway.site;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.ubipri.prisec.spi.ModuleApi;
import org.ubipri.prisec.spi.text.Names;

/** The format of a site file, which is named and never guessed. YAML includes JSON, so it is the default for both. */
@ModuleApi
public enum SiteFormat {
    YAML,
    JSON,
    CSV;

    private static final List<String> CSV_TYPES = List.of("text/csv", "application/csv", "text/tab-separated-values");

    public static SiteFormat parse(String name) {
        return Names.find("format", name, List.of(values()), Map.of("yml", YAML, "tsv", CSV));
    }

    public static SiteFormat ofFileName(String name) {
        String lowerCase = name.toLowerCase(Locale.ROOT);
        return lowerCase.endsWith(".csv") || lowerCase.endsWith(".tsv") ? CSV : YAML;
    }

    /** No type is refused, since curl -d calls everything a form. */
    static SiteFormat ofContentType(String type) {
        return CSV_TYPES.contains(type.split(";", 2)[0].strip().toLowerCase(Locale.ROOT)) ? CSV : YAML;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
