package org.ubipri.prisec.gateway.policy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.telemetry.KeyMeters;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.selection.spi.CostTable;
import org.ubipri.prisec.selection.spi.PolicyFormat;
import org.ubipri.prisec.selection.spi.PolicyTable;
import org.ubipri.prisec.selection.spi.ProfileFormat;

/** Decisions under the policy in force and the uploaded evidence. They are worked out off the store's thread. */
@RestController
@RequestMapping("/api/v1")
final class SelectionsController {
    private final KeyMeters meters;

    SelectionsController(KeyMeters meters) {
        this.meters = meters;
    }

    @AllowedScopes(Scope.READ)
    @PostMapping("/selections")
    ResponseEntity<byte[]> select(Call call) {
        SelectionQuery query = SelectionQuery.read(call);
        Selection selection = query.selector().select(query.request());
        meters.selectedOverRest(selection.suite());
        return Responses.text(ResponseEntity.ok(), MediaType.APPLICATION_JSON, selection.toJson() + "\n");
    }

    @AllowedScopes(Scope.READ)
    @PostMapping("/selections/costs")
    ResponseEntity<byte[]> costs(Call call) {
        SelectionQuery query = SelectionQuery.read(call);
        Resource document =
                new Resource().with("calibration", describe(query.calibrated())).with("calibrations", uploadsOf(query));
        document.putAll(CostTable.write(query.selector(), query.request()));
        return Responses.ok(document);
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/policy/table")
    ResponseEntity<byte[]> table(Call call) {
        boolean csv = call.wantsCsv(call.query("format"));
        return tableUnder(call.administer(Site::selector), csv, call);
    }

    @AllowedScopes(Scope.READ)
    @PostMapping("/policy/table")
    ResponseEntity<byte[]> tableOfDraft(Call call) {
        boolean csv = call.wantsCsv(call.query("format"));
        return tableUnder(Selector.of(PolicyFormat.read(call.fields())), csv, call);
    }

    private static ResponseEntity<byte[]> tableUnder(Selector selector, boolean csv, Call call) {
        PolicyTable table = PolicyTable.of(selector, call.administer(SelectionsController::calibrationsByProfile));
        return csv
                ? Responses.text(ResponseEntity.ok(), Responses.CSV, table.toCsv())
                : Responses.ok(new Resource().with("items", table.toDocument()).with("next", null));
    }

    private static Map<String, Calibration> calibrationsByProfile(Site site) {
        Map<String, Calibration> byProfile = new HashMap<>();
        for (String id : ProfileFormat.builtInIds()) {
            site.calibration(new Calibrated(true, id)).ifPresent(found -> byProfile.put(id, found));
        }
        return byProfile;
    }

    /** A device's own comes before its profile's. */
    private static List<Resource> uploadsOf(SelectionQuery query) {
        List<Resource> uploads = new ArrayList<>();
        for (SelectionQuery layer = query; layer != null; layer = layer.beneath()) {
            Resource upload = describe(layer.calibrated());
            if (upload != null) {
                uploads.add(upload.with("ranks", layer.isRankedByUpload()));
            }
        }
        return uploads;
    }

    private static @Nullable Resource describe(@Nullable Calibrated subject) {
        return subject == null
                ? null
                : new Resource()
                        .with("kind", subject.isProfile() ? "PROFILE" : "DEVICE")
                        .with("id", subject.id());
    }
}
