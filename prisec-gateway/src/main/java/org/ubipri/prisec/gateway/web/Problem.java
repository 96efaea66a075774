package org.ubipri.prisec.gateway.web;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.spi.text.Json;

/** A refusal, which reaches the caller as an RFC 9457 problem document. */
public final class Problem extends RuntimeException {
    private static final int LONGEST_TEXT = 2000;

    /** What programs act on. A code keeps its name and its status for ever. */
    public enum Code {
        INVALID_INPUT(400),
        UNAUTHORIZED(401),
        FORBIDDEN(403),
        NOT_FOUND(404),
        METHOD_NOT_ALLOWED(405),
        OVERLAP(409),
        IN_USE(409),
        VERSION_MISMATCH(412),
        ALREADY_EXISTS(412),
        TOO_LARGE(413),
        BLOCKED(422),
        NO_SUITE(422),
        TOO_MANY_FAILURES(429),
        INTERNAL_ERROR(500),
        UNAVAILABLE(503),
        DENIED(403),
        BEFORE_JOIN(403),
        REVOKED(403),
        DUPLICATE(409),
        TOO_OLD(409),
        NO_CHANNEL(422),
        NOT_RETAINABLE(422),
        NOT_SEALED(422),
        UNSUPPORTED_VERSION(422),
        MALFORMED(422),
        UNKNOWN_KEY(422),
        WRONG_TOPIC(422),
        BAD_TAG(422),
        BUSY(429),
        MISSING_ENTRIES(409),
        OUTSIDE_BROKER(409),
        BAD_PROOF(422);

        private final int status;

        Code(int status) {
            this.status = status;
        }

        /** For an error that the server or the framework raised, and that has only a status. */
        static Code of(int status) {
            return Stream.of(values())
                    .filter(code -> code.status == status)
                    .findFirst()
                    .orElse(INVALID_INPUT);
        }
    }

    private final Code code;
    private final int status;
    private final HttpHeaders headers = new HttpHeaders();
    private final Resource extensions = new Resource();
    private String field = "";

    public Problem(Code code, String detail) {
        this(code, code.status, detail);
    }

    public Problem(int status, String detail) {
        this(Code.of(status), status, detail);
    }

    private Problem(Code code, int status, String detail) {
        super(detail, null, false, false);
        this.code = code;
        this.status = status;
    }

    /** The code is the reason's name. A reason that no route gives of itself means that the broker failed. */
    public static Problem of(PrisecException refusal) {
        Code code = Stream.of(Code.values())
                .filter(known -> known.name().equals(refusal.reason().name()))
                .findFirst()
                .orElse(Code.UNAVAILABLE);
        Problem problem = new Problem(code, String.valueOf(refusal.getMessage()));
        return problem.isTransient() ? problem.retryShortly() : problem;
    }

    public static Problem unauthorized(String detail) {
        return new Problem(Code.UNAUTHORIZED, detail).withHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
    }

    /** Whether the same call may succeed in a moment. */
    public boolean isTransient() {
        return code == Code.BUSY || code == Code.UNAVAILABLE;
    }

    /** For a refusal within an answer that succeeds as a whole. */
    public Resource toItem() {
        return new Resource().with("code", code).with("detail", shortened(String.valueOf(getMessage())));
    }

    /** Adds a field that programs can act on. */
    public Problem with(String name, Object value) {
        extensions.put(name, value);
        return this;
    }

    public Code code() {
        return code;
    }

    public Problem at(String faultyField) {
        field = faultyField;
        return this;
    }

    /** Tells the caller to try again in a second. */
    public Problem retryShortly() {
        return withHeader(HttpHeaders.RETRY_AFTER, "1");
    }

    public Problem withHeader(String name, String value) {
        headers.add(name, value);
        return this;
    }

    /** Refused calls are counted and not logged, since anyone could fill a log with them. */
    public Problem countedIn(MeterRegistry meters) {
        Counter.builder("prisec.rest.refused")
                .description("REST calls answered with a problem")
                .tag("code", code.name())
                .register(meters)
                .increment();
        return this;
    }

    public ResponseEntity<byte[]> toResponse() {
        return Responses.text(
                ResponseEntity.status(status).headers(headers), MediaType.APPLICATION_PROBLEM_JSON, toJson());
    }

    public String toJson() {
        HttpStatus known = HttpStatus.resolve(status);
        Resource document = new Resource()
                .with("type", "about:blank")
                .with("title", known == null ? "Error" : known.getReasonPhrase())
                .with("status", status)
                .with("code", code)
                .with("detail", shortened(String.valueOf(getMessage())));
        document.putAll(extensions);
        return Json.write(field.isEmpty() ? document : document.with("field", shortened(field))) + "\n";
    }

    /** The name of an unknown field is as long as its sender made it. */
    private static String shortened(String text) {
        return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "..." : text;
    }
}
