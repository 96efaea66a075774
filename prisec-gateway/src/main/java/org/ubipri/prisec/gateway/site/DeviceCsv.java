package org.ubipri.prisec.gateway.site;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.gateway.site.SiteFile.Entry;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;

/** Devices in CSV, one a line. A device with levels in several environments has a line for each. */
final class DeviceCsv {
    private static final List<String> REQUIRED = List.of("id", "profile");
    private static final List<String> OPTIONAL = List.of("owner", "suites", "reportTopic", "environment", "level");

    private final SiteFile file = new SiteFile();
    private final Map<String, Entry<Device>> devices = new HashMap<>();
    private final Map<List<String>, Entry<Presence>> levels = new HashMap<>();

    private DeviceCsv() {}

    static SiteFile read(String text) {
        DeviceCsv csv = new DeviceCsv();
        Csv.readStrictly(text, REQUIRED, OPTIONAL, csv::add);
        return csv.file;
    }

    private void add(Csv.Row row) {
        Device device = deviceOf(row);
        addOnce(row, "id", device.id(), device, devices, file.devices);
        if (!(row.text("environment").isEmpty() && row.text("level").isEmpty())) {
            Presence level = levelOf(row, device);
            addOnce(row, "level", List.of(level.environment(), device.id()), level, levels, file.levels);
        }
    }

    private static Device deviceOf(Csv.Row row) {
        Resource fields = new Resource();
        for (String column : List.of("profile", "owner", "reportTopic")) {
            fields.put(column, row.text(column).isEmpty() ? null : row.text(column));
        }
        if (row.text("profile").startsWith("{")) {
            fields.put("profile", row.parsed("profile", Documents::tree));
        }
        if (!row.text("suites").isEmpty()) {
            fields.put("suites", List.of(row.text("suites").split("[\\s,;|]+")));
        }
        try {
            return Device.read(row.text("id"), Fields.of(fields));
        } catch (InvalidInputException e) {
            String[] place = e.where().split("[.\\[]", 2);
            boolean insideProfile = place.length == 2 && place[0].equals("profile");
            throw row.problem(place[0], (insideProfile ? place[1] + ": " : "") + e.problem());
        }
    }

    private static Presence levelOf(Csv.Row row, Device device) {
        if (row.text("environment").isEmpty() || row.text("level").isEmpty()) {
            throw new InvalidInputException("line " + row.line(), "give both an environment and a level, or neither");
        }
        return new Presence(
                row.parsed("environment", Ids::check),
                Subject.device(device.id()),
                row.parsed("level", AccessLevel::parse),
                Presence.OPEN_ENDED);
    }

    private static <K, T> void addOnce(
            Csv.Row row, String column, K key, T value, Map<K, Entry<T>> seen, List<Entry<T>> entries) {
        Entry<T> entry = new Entry<>("line " + row.line(), value);
        Entry<T> earlier = seen.putIfAbsent(key, entry);
        if (earlier == null) {
            entries.add(entry);
        } else if (!earlier.value().equals(value)) {
            throw row.problem(column, earlier.where() + " says otherwise of " + row.text("id") + "; make them agree");
        }
    }
}
