package org.ubipri.prisec.gateway.status;
import org.ubipri.prisec.gateway.audit.AuditTrail;
import org.ubipri.prisec.gateway.web.Responses;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import java.util.Optional;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.gateway.web.request.Call;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import static java.util.Objects.requireNonNull;

/** Answers "is it alive?". */
@RestController
final class StatusController {
    private final StatusService statuses;
    private final AuditTrail trail;

    StatusController(StatusService statuses, AuditTrail trail) {
        this.statuses = statuses;
        this.trail = trail;
    }

    @AllowedScopes({Scope.READ, Scope.DEVICE})
    @GetMapping("/api/v1/devices/{id}/status")
    ResponseEntity<byte[]> status(@PathVariable String id, Call call) {
        call.administer(site -> site.requireDevice(id));
        return Responses.ok(requireNonNull(statuses.describe(List.of(id)).get(id))
                .with("lastRefusal", trail.lastRefusal(id, Optional.empty()).orElse(null)));
    }
}
