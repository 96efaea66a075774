package org.ubipri.prisec.mqtt.enrolment;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.enrolment.EnrolCall;
import org.ubipri.prisec.mqtt.spi.enrolment.Invitation;
import org.ubipri.prisec.mqtt.spi.tls.PinnedCertificate;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;

/**
 * Exchanges an enrolment code for a device's credentials. Immutable: each {@code with} method gives a copy.
 *
 * <pre>{@code String credentials = Enrolment.of(invitation).enrol();}</pre>
 */
public final class Enrolment {
    private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(30);

    private final EnrolCall call;
    private final @Nullable DeviceProfile profile;
    private final @Nullable Calibration calibration;

    private Enrolment(EnrolCall call, @Nullable DeviceProfile profile, @Nullable Calibration calibration) {
        this.call = call;
        this.profile = profile;
        this.calibration = calibration;
    }

    private Enrolment(Invitation invitation) {
        this(new EnrolCall(invitation, Tls.PLATFORM, USUAL_TIMEOUT), null, null);
    }

    /**
     * From the text of the QR code. If that has a fingerprint, only the certificate with it is trusted.
     *
     * @throws InvalidInputException if the text is not a whole invitation
     */
    public static Enrolment of(String invitation) {
        return new Enrolment(Invitation.parse(invitation));
    }

    /**
     * From a code that was typed in.
     *
     * @param url the gateway's REST address, such as {@code https://gateway.example:8443}
     * @throws InvalidInputException if that is not the URL's form, or the code is blank
     */
    public static Enrolment of(String url, String code) {
        if (Text.trim(code).isEmpty()) {
            throw new InvalidInputException("code", "it is empty; give the code that the gateway issued");
        }
        return new Enrolment(new Invitation(Fields.at("url", () -> Invitation.checkUrl(url)), null, code));
    }

    /** The gateway's REST address, in ASCII. Show it to the user before enrolling with an invitation from a link. */
    public String url() {
        return call.invitation().url();
    }

    /** Reports this in place of {@link DeviceProfile#detect()}. It counts only for a device whose profile is auto. */
    public Enrolment withProfile(DeviceProfile reported) {
        return new Enrolment(call, reported, calibration);
    }

    /** Uploads these times as the device's evidence. */
    public Enrolment withCalibration(Calibration measured) {
        return new Enrolment(call, profile, measured);
    }

    /** Trusts only the certificate with this SHA-256, in hex with or without colons. */
    public Enrolment withFingerprint(String sha256) {
        Invitation given = call.invitation();
        Invitation pinned = new Invitation(given.url(), PinnedCertificate.checkFingerprint(sha256), given.code());
        return new Enrolment(new EnrolCall(pinned, call.tls(), call.timeout()), profile, calibration);
    }

    /** Trusts the authorities in this PEM text in place of the platform's. A fingerprint outranks them. */
    public Enrolment withCertificateAuthority(String pem) {
        if (!url().startsWith("https:")) {
            throw new InvalidInputException("a CA is given, but " + url() + " is not TLS; write https:// for it");
        }
        return new Enrolment(
                new EnrolCall(call.invitation(), Tls.PLATFORM.trusting(pem), call.timeout()), profile, calibration);
    }

    /** How long to wait for the connection, and then for the answer. The default is 30 seconds. */
    public Enrolment withTimeout(Duration timeout) {
        if (timeout.toMillis() < 1) {
            throw new InvalidInputException("timeout", "expected at least a millisecond");
        }
        return new Enrolment(new EnrolCall(call.invitation(), call.tls(), timeout), profile, calibration);
    }

    /**
     * Uses up the code. It waits for the network, so keep it off a user interface's thread.
     *
     * @return the text of the credentials file, for {@code Credentials.parse}. Store it privately at once, since it
     *     cannot be had again
     * @throws InvalidInputException if the gateway refuses the profile or the calibration, which leaves the code unused
     * @throws PrisecException with LOGIN_REFUSED if the code is wrong, used or expired; with UNREACHABLE or NO_SUITE if
     *     it is still unused; and with OUTCOME_UNKNOWN if the answer was lost
     */
    public String enrol() {
        Map<String, Object> body = new LinkedHashMap<>();
        body.put("code", call.invitation().code());
        // Another program may use the credentials, and each reports its own implementation.
        DeviceProfile described =
                profile == null ? ProfileFormat.running(DeviceProfile.detect(), Implementation.UNKNOWN) : profile;
        body.put("profile", ProfileFormat.write(described));
        if (calibration != null) {
            body.put("calibration", calibration.toCsv());
        }
        return call.send(body);
    }

    @Override
    public String toString() {
        return "enrolment at " + url();
    }
}
