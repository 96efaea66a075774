package org.ubipri.prisec.gateway.policy;

import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.suite.Suite;

/** The profiles and the suites that this release has. */
@RestController
@RequestMapping("/api/v1")
final class BuiltInsController {
    @AllowedScopes({Scope.READ, Scope.ENROL})
    @GetMapping("/profiles")
    ResponseEntity<byte[]> profiles(Call call) {
        return Responses.ok(call.page().within(ProfileFormat.builtInIds(), id -> id, BuiltInsController::describe));
    }

    @AllowedScopes({Scope.READ, Scope.ENROL})
    @GetMapping("/profiles/{id}")
    ResponseEntity<byte[]> profile(@PathVariable String id) {
        return Responses.ok(describe(requireProfile(id)));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/suites")
    ResponseEntity<byte[]> suites(Call call) {
        Policy standards = Policy.preset("standards");
        return Responses.ok(call.page()
                .within(
                        List.of(Suite.values()),
                        Suite::toString,
                        suite -> new Resource()
                                .with("id", suite)
                                .with("keyBits", suite.keyBits())
                                .with("tagBits", suite.tagBits())
                                .with("standard", standards.allows(suite))));
    }

    static String requireProfile(String id) {
        if (!ProfileFormat.builtInIds().contains(id)) {
            throw new Problem(
                    Problem.Code.NOT_FOUND,
                    "there is no built-in profile " + Text.quote(id) + "; "
                            + Names.advice(id, ProfileFormat.builtInIds()));
        }
        return id;
    }

    private static Resource describe(String id) {
        return new Resource()
                .with("id", id)
                .with("profile", Json.parse(DeviceProfile.builtIn(id).toJson()));
    }
}
