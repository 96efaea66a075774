package org.ubipri.prisec.gateway.site;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.site.SiteFile.Entry;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.AllDevices;
import org.ubipri.prisec.keys.spi.store.SiteRecords;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.spi.PolicyFormat;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.Ids;

/** A site in YAML or JSON. What is written reads back unchanged. */
final class SiteDocument {
    private SiteDocument() {}

    static SiteFile read(Fields document) {
        document.only("name", "policy", "groups", "environments", "devices", "channels");
        SiteFile file = new SiteFile();
        file.name = document.optionalParsed("name", SiteFile::checkName).orElse(null);
        if (document.has("policy")) {
            file.policy = document.value(
                    "policy",
                    value -> value instanceof String preset
                            ? Policy.preset(preset)
                            : PolicyFormat.read(Fields.of(value)));
        }
        members("", document, "groups")
                .forEach(member -> file.groups.add(member.withShortForm("users").read(Group::read)));
        for (Member member : members("", document, "environments")) {
            readEnvironment(member, file);
        }
        members("", document, "devices").forEach(member -> file.devices.add(member.read(Device::read)));
        members("", document, "channels").forEach(member -> file.channels.add(member.read(Channel::read)));
        return file;
    }

    /** As JSON, since a tree of a large site takes many times the memory of its text. */
    static String write(Site site) {
        SiteRecords records = site.records();
        Resource document = new Resource();
        if (records.policy().version() > 0) {
            document.put("policy", PolicyFormat.write(records.policy().policy()));
        }
        List<String> groups = records.groups().all();
        if (!groups.isEmpty()) {
            document.put(
                    "groups", byId(groups.stream().map(site.groups()::require).map(Group::toDocument)));
        }
        Resource environments = new Resource();
        records.environments().forEach(place -> environments.put(place.id(), write(place, records)));
        Stream<Device> devices = StreamSupport.stream(AllDevices.in(records).spliterator(), false);
        return Json.write(document.with("environments", environments)
                .with("devices", byId(devices.map(Device::toDocument)))
                .with("channels", byId(records.channels().stream().map(Channel::toDocument))));
    }

    private static void readEnvironment(Member member, SiteFile file) {
        file.environments.add(member.read((id, fields) -> Environment.read(id, fields, "groups", "users", "devices")));
        for (Presence.Kind kind : Presence.Kind.values()) {
            for (Member level : members(member.where() + ".", Fields.of(member.value()), kind.plural())) {
                file.levels.add(level.withShortForm("level")
                        .read((id, fields) -> Presence.read(
                                member.id(),
                                new Subject(kind, Ids.ofDocument(id, fields.only("id", "level", "during"))),
                                fields)));
            }
        }
    }

    /** Only permanent levels are written. A timed one, applied again later, would let a past visitor back in. */
    private static Map<String, Object> write(Environment place, SiteRecords records) {
        Map<String, Map<String, Object>> levels = new LinkedHashMap<>();
        List<Presence> standing = records.presencesIn(place.id()).stream()
                .flatMap(presence -> presence.standing().stream())
                .toList();
        standing.forEach(
                presence -> levels.computeIfAbsent(presence.subject().kind().plural(), any -> new TreeMap<>())
                        .put(
                                presence.subject().id(),
                                presence.hasHours()
                                        ? presence.toDocument()
                                        : presence.level().name()));
        // A file that left the defaults out would not undo a later time zone, which moves the hours.
        Map<String, Object> document =
                (standing.stream().anyMatch(Presence::hasHours) ? place.withDefaults() : place).toDocument();
        document.remove("id");
        document.putAll(levels);
        return document;
    }

    private static Json.Members byId(Stream<Map<String, Object>> documents) {
        return new Json.Members(documents
                .map(document -> Map.entry(String.valueOf(document.remove("id")), document))
                .iterator());
    }

    /** People write a collection either way: keyed by id, or as a list whose items have one. */
    private static List<Member> members(String prefix, Fields parent, String name) {
        if (!parent.has(name)) {
            return List.of();
        }
        String where = prefix + name;
        Object collection = parent.value(name, value -> value);
        Map<String, Member> members = new LinkedHashMap<>();
        if (collection instanceof Map<?, ?> byId) {
            byId.forEach((id, value) -> add(
                    members,
                    new Member(
                            where + "." + Text.printable(String.valueOf(id)), Text.trim(String.valueOf(id)), value)));
        } else if (collection instanceof List<?> items) {
            for (Object item : items) {
                String place = where + "[" + members.size() + "]";
                add(
                        members,
                        new Member(place, Fields.at(place, () -> Fields.of(item).parsed("id", Ids::check)), item));
            }
        } else {
            throw new InvalidInputException(where, "expected entries of the form id: {...}, or a list");
        }
        return List.copyOf(members.values());
    }

    private static void add(Map<String, Member> members, Member member) {
        if (members.put(member.id(), member) != null) {
            throw new InvalidInputException(member.where(), Text.quote(member.id()) + " is given twice; keep one");
        }
    }

    private record Member(String where, String id, @Nullable Object value) {
        <T> Entry<T> read(BiFunction<String, Fields, T> reader) {
            return new Entry<>(where, Fields.at(where, () -> reader.apply(id, Fields.of(value))));
        }

        /** Lets a bare value stand for an object with that one field. */
        Member withShortForm(String field) {
            return value instanceof Map ? this : new Member(where, id, new Resource().with(field, value));
        }
    }
}
