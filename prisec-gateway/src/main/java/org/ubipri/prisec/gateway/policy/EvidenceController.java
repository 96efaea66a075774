package org.ubipri.prisec.gateway.policy;

import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.selection.Calibration;

/** The CSV that {@code prisec bench} writes, for one device or for every device with a built-in profile. */
@RestController
@RequestMapping("/api/v1")
final class EvidenceController {
    private static final String ROUTE = "/{kind:devices|profiles}/{id}/evidence";

    private final PolicyStore store;

    EvidenceController(PolicyStore store) {
        this.store = store;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/evidence")
    ResponseEntity<byte[]> list(Call call) {
        Page page = call.page();
        List<Resource> subjects = store.evidenceSubjects(page);
        return Responses.ok(
                page.of(subjects, subject -> subject.get("kind") + "," + subject.get("id"), subject -> subject));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping(ROUTE)
    ResponseEntity<byte[]> get(@PathVariable String kind, @PathVariable String id, Call call) {
        Calibrated subject = subject(kind, id);
        Calibration calibration = call.administer(site -> site.calibration(subject))
                .orElseThrow(() -> SiteException.notFound("uploaded evidence for", id));
        return Responses.text(ResponseEntity.ok(), Responses.CSV, calibration.toCsv());
    }

    @PutMapping(ROUTE)
    ResponseEntity<byte[]> put(@PathVariable String kind, @PathVariable String id, Call call) {
        Calibrated subject = subject(kind, id);
        Calibration calibration = Calibration.parse(call.body().csv());
        Saved saved = call.administer(site -> site.putCalibration(subject, calibration));
        return Responses.text(Responses.statusOf(saved), Responses.CSV, calibration.toCsv());
    }

    @DeleteMapping(ROUTE)
    ResponseEntity<byte[]> delete(@PathVariable String kind, @PathVariable String id, Call call) {
        Calibrated subject = subject(kind, id);
        call.administer(site -> site.deleteCalibration(subject));
        return Responses.noContent();
    }

    private static Calibrated subject(String kind, String id) {
        return kind.equals("profiles")
                ? new Calibrated(true, BuiltInsController.requireProfile(id))
                : new Calibrated(false, id);
    }
}
