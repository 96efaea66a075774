package org.ubipri.prisec.gateway.devices;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.ubipri.prisec.gateway.storage.records.Enrolments;
import org.ubipri.prisec.gateway.storage.records.Enrolments.Code;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Obstacle;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;

/** Issues enrolment codes, and exchanges them for credentials. Each method runs within its caller's transaction. */
final class EnrolmentService {
    private EnrolmentService() {}

    /** It takes the place of any earlier code. The device's credentials stay until this one is used. */
    static void issue(Site site, Caller caller, String device, String code, Duration life) {
        site.credentials().cancelEnrolment(device);
        Instant latest = caller.grantsEndAt();
        long expiresAt =
                Math.min(site.now() + life.toMillis(), latest == null ? Long.MAX_VALUE : latest.toEpochMilli());
        Enrolments.of(site)
                .add(device, EnrolmentCodes.hash(code), caller.tokenId(), caller.actor(), site.now(), expiresAt);
        site.audit("ENROLMENT_OPENED", device, null, "a code that expires at " + Instant.ofEpochMilli(expiresAt));
    }

    /** A code that has been used has nothing left to cancel, and its record stays. */
    static boolean cancel(Site site, String device) {
        return codeOf(site, device).filter(code -> code.usedAt() == null).isPresent()
                && site.credentials().cancelEnrolment(device);
    }

    static Optional<String> deviceOf(Site site, byte[] codeHash) {
        return Enrolments.of(site).openWith(codeHash, site.now()).map(Code::device);
    }

    /** Empty unless the code is open. Whatever it throws undoes the transaction, and so leaves the code open. */
    static Optional<DeviceSecrets> redeem(Site site, EnrolRequest request, String address) {
        Enrolments enrolments = Enrolments.of(site);
        return enrolments.openWith(request.codeHash(), site.now()).map(code -> {
            Device device = site.requireDevice(code.device());
            enrolments.delete(device.id());
            site.audit("ENROLMENT_CODE_USED", device.id(), null, "from " + address);
            if (device.profileSource() != Device.ProfileSource.GIVEN) {
                site.putDevice(device.reporting(request.requireProfile()));
            }
            request.calibration().ifPresent(times -> site.putCalibration(new Calibrated(false, device.id()), times));
            DeviceSecrets secrets = site.credentials().issueUnconfirmed(device.id(), request.suites());
            enrolments.addUsed(code, site.now(), address, secrets.number());
            return secrets;
        });
    }

    static boolean wasIssuedBy(Site site, String device, Caller caller) {
        return codeOf(site, device)
                .filter(code -> caller.tokenId().equals(code.token()))
                .isPresent();
    }

    static Optional<Resource> describe(Site site, String device) {
        return codeOf(site, device)
                .map(code -> new Resource()
                        .with("device", device)
                        .with("state", code.state())
                        .with("issuedBy", code.issuedBy())
                        .with("issuedAt", code.issuedAt())
                        .with("expiresAt", code.expiresAt())
                        .with("usedAt", code.usedAt())
                        .with("usedFrom", code.usedFrom())
                        .with("number", code.number()));
    }

    /** Why a device has no credentials, if that is for want of its enrolment. */
    static Optional<Obstacle> obstacle(Site site, Device device) {
        String another = "issue another enrolment code";
        Code code = codeOf(site, device.id()).orElse(null);
        if (code == null) {
            return device.awaitsProfile()
                    ? obstacle("its profile is auto, and it has not enrolled", "issue an enrolment code for it")
                    : Optional.empty();
        }
        return switch (code.state()) {
            case OPEN ->
                obstacle(
                        "it has not used its enrolment code",
                        "run prisec enrol on it, or enter the code in its app, before " + seconds(code.expiresAt()));
            case EXPIRED -> obstacle("its enrolment code expired unused at " + seconds(code.expiresAt()), another);
            case CANCELLED ->
                obstacle("its enrolment code ended with a restore, or with the token that issued it", another);
            case UNCONFIRMED, COMPLETE -> Optional.empty();
        };
    }

    static boolean isUnconfirmed(Site site, String device) {
        return site.linkOf(device)
                .filter(link -> link.stage() == LinkState.Stage.UNCONFIRMED)
                .isPresent();
    }

    private static Optional<Obstacle> obstacle(String problem, String remedy) {
        return Optional.of(new Obstacle(Obstacle.Check.CREDENTIALS, problem, remedy));
    }

    private static Optional<Code> codeOf(Site site, String device) {
        return Enrolments.of(site).ofDevice(device, site.now());
    }

    private static Instant seconds(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS);
    }
}
