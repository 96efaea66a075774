package org.ubipri.prisec.gateway.devices;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.limits.WebLimits;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.suite.Suite;

/** The body of {@code POST /enrol}. Anyone can send one, so it has a small limit of its own. */
record EnrolRequest(
        byte[] codeHash,
        Optional<DeviceProfile> profile,
        Optional<Set<Suite>> suites,
        Optional<Calibration> calibration) {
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
        return profile.orElseThrow(() -> new InvalidInputException(
                "profile",
                "the device's profile is auto, so it must report one, such as"
                        + " {\"architecture\": \"armv8\", \"aesInstructions\": false}"));
    }

    /** One at a time, since a tree can take a hundred times the memory of its text. */
    private static synchronized EnrolRequest parse(byte[] body) {
        Fields fields = Fields.parse(Text.decode(body)).only("code", "profile", "suites", "calibration");
        return new EnrolRequest(
                fields.parsed("code", EnrolmentCodes::hash),
                fields.optional("profile", name -> fields.value(name, ProfileFormat::read)),
                fields.optional("suites", name -> known(fields.list(name, Names::fold))),
                fields.optionalParsed("calibration", Calibration::parse));
    }

    /** A client may be newer than the gateway, so a name that is unknown here is no error. */
    private static Set<Suite> known(List<String> foldedNames) {
        Set<Suite> suites = EnumSet.allOf(Suite.class);
        suites.removeIf(suite -> !foldedNames.contains(Names.fold(suite.toString())));
        return suites;
    }
}
