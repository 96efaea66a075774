package org.ubipri.prisec.gateway.oscore;

import java.util.HexFormat;
import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;

@RestController
@RequestMapping("/api/v1/devices/{id}/oscore")
final class OscoreController {
    @PostMapping
    ResponseEntity<byte[]> issue(@PathVariable String id, Call call) {
        Optional<Algorithm> wanted = call.body().isBlank()
                ? Optional.empty()
                : call.fields().only("algorithm").optionalParsed("algorithm", Algorithm::parse);
        OscoreRecords.Keyed keyed = call.administer(site -> {
            DeviceProfile profile = site.requireDevice(id).knownProfile();
            Policy policy = site.selector().policy();
            Algorithm algorithm = wanted.orElseGet(() -> Algorithm.strongestFor(profile, policy));
            if (!policy.allows(algorithm.suite)) {
                throw new PrisecException(
                        Reason.NO_SUITE,
                        algorithm + " is the suite " + algorithm.suite
                                + ", which the policy denies; name another algorithm");
            }
            return site.issueOscore(id, algorithm.suite);
        });
        return Responses.saved(
                Saved.CREATED,
                describe(keyed.context())
                        .with("masterSecret", keyed.masterSecret().exposeHex())
                        .with("masterSalt", HexFormat.of().formatHex(keyed.masterSalt())));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping
    ResponseEntity<byte[]> get(@PathVariable String id, Call call) {
        return Responses.ok(describe(call.administer(
                        site -> site.oscoreOf(site.requireDevice(id).id()))
                .orElseThrow(() -> new Problem(
                        Problem.Code.NOT_FOUND, "device " + id + " has no OSCORE context; POST here to issue one"))));
    }

    @DeleteMapping
    ResponseEntity<byte[]> revoke(@PathVariable String id, Call call) {
        call.administer(site -> site.revokeOscore(site.requireDevice(id).id()));
        return Responses.noContent();
    }

    /** As the device sees it. */
    private static Resource describe(OscoreRecords.Context context) {
        return new Resource()
                .with("algorithm", Algorithm.of(context.suite()))
                .with("senderId", HexFormat.of().formatHex(SenderIds.of(context.number())))
                .with("recipientId", HexFormat.of().formatHex(SenderIds.ofGateway()));
    }
}
