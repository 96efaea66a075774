package org.ubipri.prisec.gateway.policy;

import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.suite.Suite;

/** The suites that this release has. */
@RestController
final class SuitesController {
    @AllowedScopes(Scope.READ)
    @GetMapping("/api/v1/suites")
    ResponseEntity<byte[]> list(Call call) {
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
}
