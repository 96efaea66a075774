package org.ubipri.prisec.gateway.web.server;

import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.security.NoToken;
import org.ubipri.prisec.spi.text.Text;

/** The API's description. It is written by hand, and tests hold it to the real routes and answers. */
@RestController
final class OpenApiController {
    @NoToken
    @GetMapping({"/api/v1/openapi.json", "/v3/api-docs"})
    ResponseEntity<byte[]> describe() {
        return Description.ANSWER;
    }

    /** Read on first use, not at the start. Callers share its bytes, however slowly they take them. */
    private static final class Description {
        static final ResponseEntity<byte[]> ANSWER =
                Responses.ok(Documents.tree(Text.resource(Responses.class, "openapi.yaml")));
    }
}
