package org.ubipri.prisec.gateway.status;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.audit.AuditTrail;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;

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
