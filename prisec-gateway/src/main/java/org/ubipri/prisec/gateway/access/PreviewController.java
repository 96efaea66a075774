package org.ubipri.prisec.gateway.access;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.access.RightsChange.Right;
import org.ubipri.prisec.gateway.environments.TimeField;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;

/** Tells what a change of access would do by making it and undoing it. */
@RestController
final class PreviewController {
    @PostMapping("/api/v1/rights/preview")
    ResponseEntity<byte[]> preview(Call call) {
        Page page = call.page();
        Fields body = call.fields();
        PreviewedChange previewed = PreviewedChange.read(body);
        Optional<TimeField> at = TimeField.in(body);
        return Responses.ok(call.dryRun(site -> {
            Set<String> devices = previewed.subjects().apply(site).stream()
                    .flatMap(subject -> site.rights().devicesOf(subject).stream())
                    .collect(Collectors.toSet());
            Optional<Instant> time =
                    at.map(given -> given.in(site.requireEnvironment(body.parsed("environment", Ids::check))));
            Resource details = new Resource();
            RightsChange rights = RightsChange.ofMaking(
                    () -> details.putAll(previewed.change().apply(site)),
                    devices,
                    () -> time.map(then -> site.outlook().rightsAt(then)).orElseGet(site::rights),
                    site);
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

    private static Resource describe(Right right, boolean gained) {
        return new Resource()
                .with("device", right.device())
                .with("channel", right.channel())
                .with("role", right.role())
                .with("change", gained ? "GAINED" : "LOST");
    }
}
