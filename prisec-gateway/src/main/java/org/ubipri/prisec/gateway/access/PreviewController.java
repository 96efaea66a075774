package org.ubipri.prisec.gateway.access;

import static java.util.stream.Collectors.toSet;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.devices.DeviceDeletion;
import org.ubipri.prisec.gateway.environments.AfterwardsField;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.access.Audience;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.topics.Ids;

/** Tells what a change of access would do by making it and undoing it, so the answer comes from the real rules. */
@RestController
final class PreviewController {
    private enum Action {
        SET_LEVEL,
        REMOVE_LEVEL,
        REVOKE_CREDENTIALS,
        CHANGE_DEVICE,
        DELETE_DEVICE
    }

    private record Right(String device, String channel, Role role) {
        String cursor() {
            return device + "," + channel + "," + role;
        }
    }

    @PostMapping("/api/v1/rights/preview")
    ResponseEntity<byte[]> preview(Call call) {
        Page page = call.page();
        Fields body = call.fields().only("action", "device", "user", "environment", "level", "ttlSeconds", "to");
        Action action = body.parsed("action", name -> Names.find("action", name, List.of(Action.values()), Map.of()));
        Subject subject = subjectOf(body);
        Consumer<Site> change = changeOf(action, subject, body);
        return Responses.ok(call.rehearse(site -> {
            if (subject.kind() == Presence.Kind.DEVICE) {
                site.requireDevice(subject.id());
            }
            Set<Right> before = rightsOf(subject, site);
            Audience audience = new Audience(site.rights(), site.rights().devicesOf(subject));
            Resource particulars = new Resource();
            if (action == Action.DELETE_DEVICE) {
                DeviceDeletion deletion = DeviceDeletion.preview(site, subject.id());
                particulars.with("removals", deletion.removals()).with("warnings", deletion.warnings());
            }
            change.accept(site);
            if (action == Action.SET_LEVEL) {
                site.presence(body.parsed("environment", Ids::check), subject)
                        .ifPresent(level -> particulars.put("afterwards", AfterwardsField.of(level, site)));
            }
            Set<Right> after = rightsOf(subject, site);
            Set<Right> lost = Stream.concat(
                            before.stream().filter(right -> !after.contains(right)),
                            audience.lostUnder(site.rights()).stream()
                                    .map(reader -> new Right(reader.device(), reader.channel(), Role.READER)))
                    .collect(toSet());
            List<Right> gained = after.stream()
                    .filter(right -> !before.contains(right) && !lost.contains(right))
                    .toList();
            List<Right> changed = Stream.concat(lost.stream(), gained.stream()).toList();
            Resource answer = page.within(changed, Right::cursor, right -> describe(right, !lost.contains(right)))
                    .with("rightsLost", lost.size())
                    .with("rightsGained", gained.size())
                    .with("keysRetired", site.count(Event.Type.RETIREMENT))
                    .with("keysRevoked", site.count(Event.Type.REVOCATION));
            answer.putAll(particulars);
            return answer;
        }));
    }

    private static Subject subjectOf(Fields body) {
        if (body.has("device") == body.has("user")) {
            throw new InvalidInputException("device", "name either a device or a user");
        }
        return body.has("device")
                ? Subject.device(body.parsed("device", Ids::check))
                : Subject.user(body.parsed("user", Ids::check));
    }

    private static Consumer<Site> changeOf(Action action, Subject subject, Fields body) {
        if (action == Action.REVOKE_CREDENTIALS) {
            body.only("action", "device");
            return site -> site.revokeCredentials(subject.id());
        }
        if (action == Action.DELETE_DEVICE) {
            body.only("action", "device");
            return site -> DeviceDeletion.delete(site, subject.id());
        }
        if (action == Action.CHANGE_DEVICE) {
            Device changed = body.only("action", "device", "to").object("to", to -> Device.read(subject.id(), to));
            return site -> site.putDevice(changed);
        }
        String environment = body.parsed("environment", Ids::check);
        if (action == Action.REMOVE_LEVEL) {
            body.only("action", "device", "user", "environment");
            return site -> site.deleteLevel(site.requireEnvironment(environment).id(), subject);
        }
        AccessLevel level = body.only("action", "device", "user", "environment", "level", "ttlSeconds")
                .parsed("level", AccessLevel::parse);
        Long ttlSeconds =
                body.optionalNumber("ttlSeconds", 1, Integer.MAX_VALUE).orElse(null);
        return site -> site.putLevel(environment, subject, level, ttlSeconds);
    }

    private static Set<Right> rightsOf(Subject subject, Site site) {
        Rights rights = site.rights();
        Set<Right> held = new HashSet<>();
        List<DeviceAccess> devices = rights.devicesOf(subject).stream()
                .flatMap(id -> rights.accessOf(id).stream())
                .toList();
        for (DeviceAccess device : devices) {
            for (Channel channel : site.records().channels()) {
                Stream.of(Role.values())
                        .filter(role -> rights.can(role, device, channel))
                        .forEach(role -> held.add(new Right(device.id(), channel.id(), role)));
            }
        }
        return held;
    }

    private static Resource describe(Right right, boolean gained) {
        return new Resource()
                .with("device", right.device())
                .with("channel", right.channel())
                .with("role", right.role())
                .with("change", gained ? "GAINED" : "LOST");
    }
}
