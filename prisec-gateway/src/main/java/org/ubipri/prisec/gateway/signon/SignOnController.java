package org.ubipri.prisec.gateway.signon;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.tokens.TokenService;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AnyToken;
import org.ubipri.prisec.gateway.web.security.NoToken;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.spi.text.Fields;

/** The routes behind the console's sign-in page. They are not part of the REST API, where a program sends a JWT. */
@Controller
final class SignOnController {
    private static final int LONGEST_BODY = 16 * 1024;

    private final Optional<CodeFlow> flow;
    private final Optional<ConsoleSessions> sessions;

    SignOnController(Optional<CodeFlow> flow, Optional<ConsoleSessions> sessions) {
        this.flow = flow;
        this.sessions = sessions;
    }

    @NoToken
    @GetMapping("/console/sign-on")
    ResponseEntity<byte[]> describe() {
        return Responses.ok(new Resource().with("enabled", flow.isPresent()));
    }

    /** Only the browser knows the console's address behind a proxy. The provider checks it against those it allows. */
    @NoToken
    @PostMapping("/console/sign-on")
    ResponseEntity<byte[]> start(HttpServletRequest request) throws IOException {
        Fields body = bodyOf(request).only("redirectUri", "askAgain");
        CodeFlow.Start start = flow.orElseThrow(SignOnController::turnedOff)
                .start(
                        word(body, "redirectUri"),
                        body.optional("askAgain", body::flag).orElse(false));
        CodeFlow.Attempt attempt = start.attempt();
        Resource kept = new Resource()
                .with("redirectUri", attempt.redirectUri())
                .with("state", attempt.state())
                .with("nonce", attempt.nonce())
                .with("codeVerifier", attempt.codeVerifier());
        return Responses.ok(new Resource().with("url", start.url()).with("attempt", kept));
    }

    @NoToken
    @PostMapping("/console/session")
    ResponseEntity<byte[]> finish(HttpServletRequest request) throws IOException {
        Fields body = bodyOf(request).only("attempt", "code", "state");
        CodeFlow.Attempt attempt = body.object(
                "attempt",
                kept -> new CodeFlow.Attempt(
                        word(kept, "redirectUri"),
                        word(kept, "state"),
                        word(kept, "nonce"),
                        word(kept, "codeVerifier")));
        CodeFlow.Callback callback = new CodeFlow.Callback(attempt, word(body, "code"), word(body, "state"));
        String secret = sessions.orElseThrow(SignOnController::turnedOff).start(callback, request.getRemoteAddr());
        return Responses.saved(Saved.CREATED, new Resource().with("token", secret));
    }

    @AnyToken
    @DeleteMapping("/console/session")
    ResponseEntity<byte[]> signOut(Call call) {
        String id = call.caller().sessionId();
        if (id == null) {
            throw new Problem(Problem.Code.NOT_FOUND, "this token is not a console session, so it was not revoked");
        }
        call.administer(site -> TokenService.signOut(site, id));
        return Responses.noContent();
    }

    /** A caller without a token has no share of the memory for bodies, so it gets only a little. */
    private static Fields bodyOf(HttpServletRequest request) throws IOException {
        byte[] body = request.getInputStream().readNBytes(LONGEST_BODY + 1);
        if (body.length > LONGEST_BODY) {
            throw new Problem(Problem.Code.TOO_LARGE, "the body is longer than " + LONGEST_BODY + " bytes");
        }
        return Fields.parse(new String(body, UTF_8));
    }

    private static String word(Fields fields, String name) {
        return fields.parsed(name, text -> {
            if (!text.matches("[!-~]+")) {
                throw new InvalidInputException("expected one word of ASCII letters, digits and signs");
            }
            return text;
        });
    }

    private static Problem turnedOff() {
        return new Problem(
                Problem.Code.NOT_FOUND, "this gateway has no sign-on; use a token, or set prisec.oidc.issuer");
    }
}
