package org.ubipri.prisec.gateway.policy;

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
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;

/** The built-in profiles. */
@RestController
@RequestMapping("/api/v1/profiles")
final class ProfilesController {
    @AllowedScopes({Scope.READ, Scope.ENROL})
    @GetMapping
    ResponseEntity<byte[]> list(Call call) {
        return Responses.ok(call.page().within(ProfileFormat.builtInIds(), id -> id, ProfilesController::describe));
    }

    @AllowedScopes({Scope.READ, Scope.ENROL})
    @GetMapping("/{id}")
    ResponseEntity<byte[]> get(@PathVariable String id) {
        return Responses.ok(describe(require(id)));
    }

    static String require(String id) {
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
