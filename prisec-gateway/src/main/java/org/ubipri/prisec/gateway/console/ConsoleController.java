package org.ubipri.prisec.gateway.console;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.CacheControl;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.security.NoToken;

/** The files hold no data, so they need no token. The page gets all that it shows from the REST API. */
@Controller
final class ConsoleController {
    /** Trusted Types with no policy make every way of turning text into markup throw. */
    private static final String CONTENT_SECURITY_POLICY = String.join(
            "; ",
            "default-src 'none'",
            "script-src 'self'",
            "style-src 'self'",
            "img-src 'self'",
            "connect-src 'self'",
            "base-uri 'none'",
            "form-action 'none'",
            "frame-ancestors 'none'",
            "require-trusted-types-for 'script'",
            "trusted-types 'none'");

    @NoToken
    @GetMapping("/")
    ResponseEntity<byte[]> page(HttpServletResponse response) throws IOException {
        return file("/index.html", response);
    }

    @NoToken
    @GetMapping("/console/{*path}")
    ResponseEntity<byte[]> file(@PathVariable String path, HttpServletResponse response) throws IOException {
        ConsoleFile file = ConsoleFile.at(path)
                .orElseThrow(() -> new Problem(Problem.Code.NOT_FOUND, "the console has no such file; it starts at /"));
        // Asked for again on every visit, so that an upgrade never meets a stale module.
        response.setHeader(HttpHeaders.CACHE_CONTROL, CacheControl.noCache().getHeaderValue());
        return ResponseEntity.ok()
                .contentType(file.type())
                .eTag(file.eTag())
                .header("Content-Security-Policy", CONTENT_SECURITY_POLICY)
                .header("Cross-Origin-Opener-Policy", "same-origin")
                .header("Referrer-Policy", "no-referrer")
                .body(file.bytes());
    }
}
