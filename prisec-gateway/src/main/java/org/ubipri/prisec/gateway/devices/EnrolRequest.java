package org.ubipri.prisec.gateway.devices;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Optional;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.limits.WebLimits;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;

/** The body of {@code POST /enrol}. Anyone can send one, so it has a small limit of its own. */
record EnrolRequest(byte[] codeHash, Optional<DeviceProfile> profile, Optional<Calibration> calibration) {
    /** Room for several times the calibration that {@code prisec bench} writes. */
    private static final int MOST_BYTES = 64 << 10;

    static EnrolRequest read(HttpServletRequest request, WebLimits limits) {
        String query = request.getQueryString();
        if (query != null && !query.isEmpty()) {
            throw new InvalidInputException(
                    Text.printable(query.split("[=&]", 2)[0]), "this call takes no query; remove it");
        }
        int most = Math.min(MOST_BYTES, limits.bodyBytes());
        byte[] body;
        try {
            body = request.getInputStream().readNBytes(most + 1);
        } catch (IOException e) {
            throw new InvalidInputException("the body did not arrive whole; send it again");
        }
        if (body.length > most) {
            throw new Problem(
                    Problem.Code.TOO_LARGE,
                    "the body is larger than the limit of " + most + " bytes; leave the calibration out, and upload"
                            + " it as the device's evidence");
        }
        return parse(body);
    }

    DeviceProfile requireProfile() {
        return profile.orElseThrow(
                () -> new InvalidInputException("profile", "the device's profile is auto, so it must report one"));
    }

    /** One at a time, since a tree can take a hundred times the memory of its text. */
    private static synchronized EnrolRequest parse(byte[] body) {
        Fields fields = Fields.parse(Text.decode(body)).only("code", "profile", "calibration");
        return new EnrolRequest(
                fields.parsed("code", EnrolmentCodes::hash),
                fields.optional("profile", name -> fields.value(name, ProfileFormat::read)),
                fields.optionalParsed("calibration", Calibration::parse));
    }
}
