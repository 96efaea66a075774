package org.ubipri.prisec.gateway.policy;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.policy.PolicyStore.Version;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.access.PolicyEffect;
import org.ubipri.prisec.keys.spi.store.SiteRecords.VersionedPolicy;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.spi.PolicyFormat;
import org.ubipri.prisec.spi.text.Fields;

/** The policy's ETag is its version, and every change honours If-Match. */
@RestController
@RequestMapping("/api/v1/policy")
final class PolicyController {
    private final PolicyStore store;

    PolicyController(PolicyStore store) {
        this.store = store;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping
    ResponseEntity<byte[]> get(Call call) {
        return answer(call.administer(site -> site.policy()));
    }

    @PutMapping
    ResponseEntity<byte[]> put(Call call) {
        Policy policy = PolicyFormat.read(call.fields());
        return answer(save(call, site -> site.putPolicy(policy)));
    }

    @DeleteMapping
    ResponseEntity<byte[]> reset(Call call) {
        return ResponseEntity.noContent()
                .eTag(tagOf(save(call, site -> site.putPolicy(Policy.defaults()))))
                .build();
    }

    @PostMapping("/rollback")
    ResponseEntity<byte[]> rollBack(Call call) {
        long version = call.fields().only("version").number("version", 0, Long.MAX_VALUE);
        return answer(save(call, site -> PolicyStore.rollBack(site, version)));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/versions")
    ResponseEntity<byte[]> history(Call call) {
        Page page = call.page();
        List<Version> versions = store.newestFirst(page);
        return Responses.ok(page.of(versions, version -> Long.toString(version.number()), Version::describe));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/versions/{version}")
    ResponseEntity<byte[]> version(@PathVariable String version, Call call) {
        long number = Fields.of(Map.of("version", version)).number("version", 0, Long.MAX_VALUE);
        return Responses.ok(
                call.administer(site -> PolicyStore.numbered(site, number)).describe());
    }

    /** Its ETag is that of the policy in force, for the If-Match of the PUT that follows. */
    @PostMapping("/preview")
    ResponseEntity<byte[]> preview(Call call) {
        record Preview(VersionedPolicy against, List<PolicyEffect> effects) {}
        Page page = call.page();
        Policy policy = PolicyFormat.read(call.fields());
        Preview preview = call.administer(site -> new Preview(site.policy(), site.preview(policy)));
        List<PolicyEffect> effects = preview.effects();
        return Responses.json(
                ResponseEntity.ok().eTag(tagOf(preview.against())),
                page.within(
                                effects,
                                effect -> effect.device() + "," + effect.channel() + "," + effect.role(),
                                PolicyController::describe)
                        .with("devicesChanged", countDevices(effects, effect -> !effect.lockedOut()))
                        .with("devicesLockedOut", countDevices(effects, PolicyEffect::lockedOut)));
    }

    private static VersionedPolicy save(Call call, Consumer<Site> change) {
        return call.administer(site -> {
            VersionedPolicy current = site.policy();
            if (!call.matches(tagOf(current))) {
                throw new Problem(
                        Problem.Code.VERSION_MISMATCH,
                        "the policy is now at version " + current.version() + "; get it again and repeat your change");
            }
            change.accept(site);
            return site.policy();
        });
    }

    private static ResponseEntity<byte[]> answer(VersionedPolicy current) {
        return Responses.json(ResponseEntity.ok().eTag(tagOf(current)), PolicyFormat.write(current.policy()));
    }

    private static String tagOf(VersionedPolicy current) {
        return Long.toString(current.version());
    }

    private static long countDevices(List<PolicyEffect> effects, Predicate<PolicyEffect> counts) {
        return effects.stream()
                .filter(counts)
                .map(PolicyEffect::device)
                .distinct()
                .count();
    }

    private static Resource describe(PolicyEffect effect) {
        return new Resource()
                .with("device", effect.device())
                .with("channel", effect.channel())
                .with("role", effect.role())
                .with("before", effect.before())
                .with("after", effect.after())
                .with("lockedOut", effect.lockedOut());
    }
}
