package org.ubipri.prisec.gateway.policy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.selection.spi.SelectionFormat;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.topics.Ids;

/**
 * A request for a selection, with the policy in force and the uploaded evidence that counts for it.
 *
 * @param calibrated whose evidence that is; null if the published evidence stands alone
 */
record SelectionQuery(
        Selector selector,
        SelectionRequest request,
        @Nullable Calibrated calibrated) {
    private static final List<String> CONDITIONS =
            List.of("level", "environment", "bytes", "objective", "battery", "intervalSeconds");

    /** The body names a profile, or an enrolled device. */
    static SelectionQuery read(Call call) {
        Fields body = call.fields()
                .only(Stream.concat(Stream.of("profile", "device"), CONDITIONS.stream())
                        .toArray(String[]::new));
        Optional<String> device = body.optionalParsed("device", Ids::check);
        if (device.isPresent() && body.has("profile")) {
            throw new InvalidInputException("device", "a device brings its own profile; name only one of the two");
        }
        DeviceProfile profile = device.map(
                        id -> call.administer(site -> site.requireDevice(id)).narrowedProfile())
                .orElseGet(() -> body.value("profile", ProfileFormat::read));

        Map<String, Object> question = new HashMap<>(Map.of("profile", ProfileFormat.write(profile)));
        CONDITIONS.stream().filter(body::has).forEach(name -> question.put(name, body.value(name, value -> value)));
        SelectionRequest request = SelectionFormat.readRequest(Fields.parse(Json.write(question)));

        return call.administer(site -> withEvidence(site, request, Calibrated.layersOf(profile, device)));
    }

    private static SelectionQuery withEvidence(Site site, SelectionRequest request, List<Calibrated> layers) {
        SelectionQuery inquiry = new SelectionQuery(site.selector(), request, null);
        for (Calibrated subject : layers) {
            Optional<Calibration> calibration = site.records().calibration(subject);
            if (calibration.isPresent()) {
                inquiry = new SelectionQuery(
                        site.selector(), inquiry.request().withCalibration(calibration.get()), subject);
            }
        }
        return inquiry;
    }
}
