package org.ubipri.prisec.gateway.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.spi.text.Fields;

/** The audit trail, as pages of JSON or as one CSV file. */
@RestController
final class EventsController {
    private static final List<String> COLUMNS =
            List.of("id", "time", "type", "code", "actor", "device", "channel", "keyId", "suite", "detail");

    private static final int ROWS_AT_A_TIME = 1000;

    private final AuditTrail trail;
    private final TrailVerifier verifier;

    EventsController(AuditTrail trail, TrailVerifier verifier) {
        this.trail = trail;
        this.verifier = verifier;
    }

    /** Null once the answer has been written. */
    @AllowedScopes(Scope.READ)
    @GetMapping("/api/v1/events")
    @Nullable
    ResponseEntity<byte[]> list(Call call, HttpServletResponse response) throws IOException {
        Page page = call.page("device", "channel", "type", "code", "actor", "keyId", "since", "until", "format");
        Fields filters = page.filters();
        if (!call.wantsCsv(filters)) {
            return Responses.ok(page.of(trail.newestFirst(filters, page.afterNumber(), page.toFetch()), "id"));
        }
        export(page, filters.has("limit") ? page.limit() : Long.MAX_VALUE, response);
        return null;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/api/v1/events/verify")
    ResponseEntity<byte[]> verify(Call call) {
        // From beyond its end, any trail would pass for intact.
        long from = call.query("from")
                .optionalNumber("from", 0, verifier.lastId() + 1)
                .orElse(Long.MIN_VALUE);
        Optional<Tampering> first = verifier.verify(from);
        Resource answer = new Resource().with("intact", first.isEmpty());
        first.ifPresent(found -> answer.with("event", found.event())
                .with("problem", found.kind().name())
                .with("detail", found.detail()));
        return Responses.ok(answer);
    }

    /** The trail may be too long to hold, so it is sent as it is read. A bad filter fails before the first byte. */
    private void export(Page page, long most, HttpServletResponse response) throws IOException {
        int atATime = (int) Math.min(most, ROWS_AT_A_TIME);
        List<Resource> events = trail.newestFirst(page.filters(), page.afterNumber(), atATime);
        response.setContentType(Responses.CSV.toString());
        OutputStream out = response.getOutputStream();
        out.write(Csv.line(COLUMNS).getBytes(UTF_8));
        for (long written = 0; !events.isEmpty(); ) {
            for (Resource event : events) {
                out.write(lineOf(event).getBytes(UTF_8));
            }
            written += events.size();
            Optional<Long> oldest =
                    Optional.ofNullable((Long) events.get(events.size() - 1).get("id"));
            events = written < most ? trail.newestFirst(page.filters(), oldest, atATime) : List.of();
        }
    }

    private static String lineOf(Resource event) {
        return Csv.line(COLUMNS.stream()
                .map(column -> Objects.toString(event.get(column), ""))
                .toList());
    }
}
