package org.ubipri.prisec.gateway.policy;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.selection.spi.SelectionFormat;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;

/**
 * A request for a selection, with the policy in force and the uploaded evidence that counts for it.
 *
 * @param calibrated whose evidence that is; null if the published evidence stands alone
 * @param beneath the same query without that evidence
 */
record SelectionQuery(
        Selector selector,
        SelectionRequest request,
        @Nullable Calibrated calibrated,
        @Nullable SelectionQuery beneath) {
    /** The body names a profile, or an enrolled device. */
    static SelectionQuery read(Call call) {
        Fields body = call.fields()
                .only("profile", "device", "level", "environment", "bytes", "objective", "battery", "intervalSeconds");
        Optional<String> device = body.optionalParsed("device", Ids::check);
        if (device.isPresent() && body.has("profile")) {
            throw new InvalidInputException("device", "a device brings its own profile; name only one of the two");
        }
        DeviceProfile profile = device.map(id -> call.administer(site -> profileOf(site, id)))
                .orElseGet(() -> body.value("profile", ProfileFormat::read));
        SelectionRequest request = SelectionFormat.readRequest(profile, body);
        return call.administer(site -> withEvidence(site, request, Calibrated.layersOf(profile, device)));
    }

    private static DeviceProfile profileOf(Site site, String device) {
        DeviceProfile described = site.requireDevice(device).knownProfile();
        return site.linkOf(device).map(link -> link.narrow(described)).orElse(described);
    }

    private static SelectionQuery withEvidence(Site site, SelectionRequest request, List<Calibrated> layers) {
        SelectionQuery query = new SelectionQuery(site.selector(), request, null, null);
        for (Calibrated subject : layers) {
            Optional<Calibration> calibration = site.records().calibration(subject);
            if (calibration.isPresent()) {
                query = new SelectionQuery(
                        site.selector(), query.request().withCalibration(calibration.get()), subject, query);
            }
        }
        return query;
    }

    /** Whether the uploaded evidence places any suite here. Each suite's reason cites the figures that placed it. */
    boolean isRankedByUpload() {
        return beneath != null && !candidates().equals(beneath.candidates());
    }

    private List<Selection.Candidate> candidates() {
        return selector.select(request).candidates();
    }
}
