package org.ubipri.prisec.selection.spi.evidence;

import java.util.List;
import java.util.Map;
import org.ubipri.prisec.spi.text.Names;

/** Where figures were published, and what they cannot show. */
public record Source(String id, String citation, String url, String caveat) {
    private static final List<Source> ALL = DataFiles.table(
            "sources.csv",
            "source,citation,url,caveat",
            row -> new Source(row.text("source"), row.text("citation"), row.text("url"), row.text("caveat")));

    public static Source byId(String id) {
        return Names.find("source", id, ALL, Map.of());
    }

    @Override
    public String toString() {
        return id;
    }
}
