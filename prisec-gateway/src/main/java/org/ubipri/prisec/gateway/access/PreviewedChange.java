package org.ubipri.prisec.gateway.access;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.devices.DeviceDeletion;
import org.ubipri.prisec.gateway.environments.AfterwardsField;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.topics.Ids;

/**
 * A change of access, as a preview's body describes it.
 *
 * @param subjects those whose devices it may affect, asked before the change
 * @param change makes it, and returns what the answer tells besides the rights
 */
record PreviewedChange(Function<Site, List<Subject>> subjects, Function<Site, Resource> change) {
    private enum Action {
        SET_LEVEL,
        REMOVE_LEVEL,
        REVOKE_CREDENTIALS,
        CHANGE_DEVICE,
        DELETE_DEVICE,
        CHANGE_GROUP,
        DELETE_GROUP,
        CHANGE_ENVIRONMENT
    }

    static PreviewedChange read(Fields body) {
        body.only("action", "device", "user", "group", "environment", "level", "during", "ttlSeconds", "to", "at");
        return switch (body.parsed("action", name -> Names.find("action", name, List.of(Action.values()), Map.of()))) {
            case SET_LEVEL ->
                setLevel(body.only(
                        "action", "device", "user", "group", "environment", "level", "during", "ttlSeconds", "at"));
            case REMOVE_LEVEL -> removeLevel(body.only("action", "device", "user", "group", "environment", "at"));
            case REVOKE_CREDENTIALS -> {
                String id = body.only("action", "device").parsed("device", Ids::check);
                yield of(Subject.device(id), site -> site.credentials().revoke(id));
            }
            case CHANGE_DEVICE -> {
                String id = body.only("action", "device", "to").parsed("device", Ids::check);
                Device changed = body.object("to", to -> Device.read(id, to));
                yield of(Subject.device(id), site -> site.putDevice(changed));
            }
            case DELETE_DEVICE -> deleteDevice(body.only("action", "device").parsed("device", Ids::check));
            case CHANGE_GROUP -> {
                String id = body.only("action", "group", "to").parsed("group", Ids::check);
                yield changeGroup(body.object("to", to -> Group.read(id, to)));
            }
            case DELETE_GROUP -> {
                String id = body.only("action", "group").parsed("group", Ids::check);
                yield of(Subject.group(id), site -> site.groups().delete(id));
            }
            case CHANGE_ENVIRONMENT -> {
                String id = body.only("action", "environment", "to", "at").parsed("environment", Ids::check);
                yield changeEnvironment(body.object("to", to -> Environment.read(id, to)));
            }
        };
    }

    private static PreviewedChange setLevel(Fields body) {
        Presence level = Presence.read(body.parsed("environment", Ids::check), subjectIn(body), body);
        Long ttlSeconds =
                body.optionalNumber("ttlSeconds", 1, Integer.MAX_VALUE).orElse(null);
        return new PreviewedChange(existing(level.subject()), site -> {
            site.levels().put(level, ttlSeconds);
            Presence saved = site.presence(level.environment(), level.subject()).orElseThrow();
            return new Resource().with("afterwards", AfterwardsField.of(saved, site));
        });
    }

    private static PreviewedChange removeLevel(Fields body) {
        String environment = body.parsed("environment", Ids::check);
        Subject subject = subjectIn(body);
        return of(
                subject,
                site -> site.levels()
                        .delete(site.requireEnvironment(environment).id(), subject));
    }

    private static PreviewedChange deleteDevice(String id) {
        return new PreviewedChange(existing(Subject.device(id)), site -> {
            DeviceDeletion deletion = DeviceDeletion.preview(site, id);
            DeviceDeletion.delete(site, id);
            return new Resource().with("removals", deletion.removals()).with("warnings", deletion.warnings());
        });
    }

    private static PreviewedChange changeGroup(Group group) {
        return of(
                site -> {
                    Set<String> were =
                            site.groups().find(group.id()).map(Group::users).orElse(Set.of());
                    return Stream.concat(were.stream(), group.users().stream())
                            .filter(user -> were.contains(user) != group.users().contains(user))
                            .map(Subject::user)
                            .toList();
                },
                site -> site.groups().put(group));
    }

    private static PreviewedChange changeEnvironment(Environment place) {
        return of(
                site -> site
                        .records()
                        .presencesIn(site.requireEnvironment(place.id()).id())
                        .stream()
                        .map(Presence::subject)
                        .toList(),
                site -> site.putEnvironment(place));
    }

    private static Subject subjectIn(Fields body) {
        List<Subject> named = Stream.of(Presence.Kind.values())
                .flatMap(kind -> body
                        .optionalParsed(kind.name().toLowerCase(Locale.ROOT), Ids::check)
                        .map(id -> new Subject(kind, id))
                        .stream())
                .toList();
        if (named.size() != 1) {
            throw new InvalidInputException("device", "name either a device, a user or a group");
        }
        return named.get(0);
    }

    private static Function<Site, List<Subject>> existing(Subject subject) {
        return site -> {
            site.levels().requireSubject(subject);
            return List.of(subject);
        };
    }

    private static PreviewedChange of(Subject subject, Consumer<Site> change) {
        return of(existing(subject), change);
    }

    private static PreviewedChange of(Function<Site, List<Subject>> subjects, Consumer<Site> change) {
        return new PreviewedChange(subjects, site -> {
            change.accept(site);
            return new Resource();
        });
    }
}
