package org.ubipri.prisec.gateway.access;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.access.RightsChange.Right;
import org.ubipri.prisec.gateway.devices.DeviceDeletion;
import org.ubipri.prisec.gateway.environments.AfterwardsField;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.topics.Ids;

/** Tells what a change of access would do by making it and undoing it. */
@RestController
final class PreviewController {
    private enum Action {
        SET_LEVEL,
        REMOVE_LEVEL,
        REVOKE_CREDENTIALS,
        CHANGE_DEVICE,
        DELETE_DEVICE
    }

    @PostMapping("/api/v1/rights/preview")
    ResponseEntity<byte[]> preview(Call call) {
        Page page = call.page();
        Fields body = call.fields().only("action", "device", "user", "environment", "level", "ttlSeconds", "to");
        Action action = body.parsed("action", name -> Names.find("action", name, List.of(Action.values()), Map.of()));
        Subject subject = subjectOf(body);
        Consumer<Site> change = changeOf(action, subject, body);
        return Responses.ok(call.dryRun(site -> {
            if (subject.kind() == Presence.Kind.DEVICE) {
                site.requireDevice(subject.id());
            }

            Resource details = new Resource();
            if (action == Action.DELETE_DEVICE) {
                DeviceDeletion deletion = DeviceDeletion.preview(site, subject.id());
                details.with("removals", deletion.removals()).with("warnings", deletion.warnings());
            }
            RightsChange rights = RightsChange.ofMaking(change, subject, site);
            if (action == Action.SET_LEVEL) {
                site.presence(body.parsed("environment", Ids::check), subject)
                        .ifPresent(level -> details.put("afterwards", AfterwardsField.of(level, site)));
            }
            List<Right> changed = Stream.concat(rights.lost().stream(), rights.gained().stream())
                    .toList();
            Resource answer = page.within(
                            changed,
                            right -> right.device() + "," + right.channel() + "," + right.role(),
                            right -> describe(right, !rights.lost().contains(right)))
                    .with("rightsLost", rights.lost().size())
                    .with("rightsGained", rights.gained().size())
                    .with("keysRetired", site.count(Event.Type.RETIREMENT))
                    .with("keysRevoked", site.count(Event.Type.REVOCATION));
            answer.putAll(details);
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
            return site ->
                    site.levels().delete(site.requireEnvironment(environment).id(), subject);
        }
        AccessLevel level = body.only("action", "device", "user", "environment", "level", "ttlSeconds")
                .parsed("level", AccessLevel::parse);
        Long ttlSeconds =
                body.optionalNumber("ttlSeconds", 1, Integer.MAX_VALUE).orElse(null);
        return site -> site.levels().put(environment, subject, level, ttlSeconds);
    }

    private static Resource describe(Right right, boolean gained) {
        return new Resource()
                .with("device", right.device())
                .with("channel", right.channel())
                .with("role", right.role())
                .with("change", gained ? "GAINED" : "LOST");
    }
}
