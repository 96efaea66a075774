package org.ubipri.prisec.gateway.devices;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.nayuki.qrcodegen.QrCode;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.tomcat.util.net.SSLSupport;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.core.AuthenticationException;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.peers.Networks;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.limits.WebLimits;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.NoToken;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.mqtt.spi.enrolment.Invitation;
import org.ubipri.prisec.mqtt.spi.tls.PinnedCertificate;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;

/** Enrolment codes: an operator issues one, and the device exchanges it for its credentials. */
@RestController
@RequestMapping("/api/v1")
final class EnrolmentController {
    private static final String ROUTE = "/devices/{id}/enrolment";
    private static final Duration USUAL_LIFE = Duration.ofMinutes(10);
    private static final Duration LONGEST_LIFE = Duration.ofDays(1);

    private final KeyService service;
    private final AuthenticationManager authentication;
    private final WebLimits limits;

    EnrolmentController(KeyService service, AuthenticationManager authentication, WebLimits limits) {
        this.service = service;
        this.authentication = authentication;
        this.limits = limits;
    }

    @AllowedScopes(Scope.ENROL)
    @PostMapping(ROUTE)
    ResponseEntity<byte[]> issue(@PathVariable String id, Call call, HttpServletRequest request) {
        Fields fields =
                (call.body().isBlank() ? Fields.of(Map.of()) : call.fields()).only("ttlSeconds", "url", "fingerprint");
        Duration life = fields.optionalNumber("ttlSeconds", 1, LONGEST_LIFE.toSeconds())
                .map(Duration::ofSeconds)
                .orElse(USUAL_LIFE);
        Invitation invitation = invitation(fields, request);
        Resource state = call.administer(site -> {
            EnrolScope.beforeIssuing(site, call.caller(), site.requireDevice(id).id());
            EnrolmentService.issue(site, call.caller(), id, invitation.code(), life);
            return EnrolmentService.describe(site, id).orElseThrow();
        });
        return Responses.saved(
                Saved.CREATED,
                state.with("code", invitation.code())
                        .with("url", invitation.url())
                        .with("fingerprint", invitation.fingerprint())
                        .with("invitation", invitation.expose())
                        .with("qrCode", qrCodeOf(invitation)));
    }

    @AllowedScopes({Scope.READ, Scope.ENROL})
    @GetMapping(ROUTE)
    ResponseEntity<byte[]> describe(@PathVariable String id, Call call) {
        return Responses.ok(call.administer(site -> {
                    EnrolScope.beforeDescribing(
                            site, call.caller(), site.requireDevice(id).id());
                    return EnrolmentService.describe(site, id);
                })
                .orElseThrow(() -> new Problem(
                        Problem.Code.NOT_FOUND, "device " + id + " has no enrolment code; POST here to issue one")));
    }

    @AllowedScopes(Scope.ENROL)
    @DeleteMapping(ROUTE)
    ResponseEntity<byte[]> cancel(@PathVariable String id, Call call) {
        call.administer(site -> {
            EnrolScope.beforeIssuing(site, call.caller(), site.requireDevice(id).id());
            return EnrolmentService.cancel(site, id);
        });
        return Responses.noContent();
    }

    @NoToken
    @PostMapping("/enrol")
    ResponseEntity<byte[]> enrol(HttpServletRequest request) {
        EnrolRequest asked = EnrolRequest.read(request, limits);
        String device;
        try {
            device = authentication
                    .authenticate(new CodeAuthenticationProvider.Attempt(asked.codeHash(), request))
                    .getName();
        } catch (AuthenticationException wrong) {
            throw wrongCode();
        }
        String address = Text.printable(Networks.shortened(request.getRemoteAddr()));
        // Of two calls that have come this far with one code, only the first finds it open.
        return service.administer("device " + device, site -> EnrolmentService.redeem(site, asked, address))
                .map(CredentialsFormat.JSON::show)
                .orElseThrow(EnrolmentController::wrongCode);
    }

    private static Problem wrongCode() {
        return Problem.unauthorized("the enrolment code is wrong, used or expired; check it, or have another issued");
    }

    /** By default the device is sent to the address and the certificate that this caller has reached. */
    private static Invitation invitation(Fields fields, HttpServletRequest request) {
        String url = fields.optionalParsed("url", Invitation::checkUrl)
                .orElseGet(() -> Fields.at(
                        "url",
                        () -> Invitation.checkUrl(request.getScheme() + "://" + request.getServerName() + ":"
                                + request.getServerPort() + request.getContextPath())));
        String fingerprint = fields.optionalParsed("fingerprint", PinnedCertificate::checkFingerprint)
                .or(() -> url.startsWith("https:") ? ownFingerprint(request) : Optional.empty())
                .orElse(null);
        return Fields.at("fingerprint", () -> new Invitation(url, fingerprint, EnrolmentCodes.random()));
    }

    /** One string for each row, in which 1 is a dark module. */
    private static List<String> qrCodeOf(Invitation invitation) {
        QrCode code = QrCode.encodeText(invitation.expose(), QrCode.Ecc.MEDIUM);
        return IntStream.range(0, code.size)
                .mapToObj(y -> IntStream.range(0, code.size)
                        .mapToObj(x -> code.getModule(x, y) ? "1" : "0")
                        .collect(joining()))
                .toList();
    }

    /** Empty when a proxy has ended the TLS. */
    private static Optional<String> ownFingerprint(HttpServletRequest request) {
        return Optional.ofNullable((SSLSupport) request.getAttribute(SSLSupport.SESSION_MGR))
                .map(tls -> PinnedCertificate.fingerprintOf(requireNonNull(tls.getLocalCertificateChain())[0]));
    }
}
