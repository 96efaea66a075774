package org.ubipri.prisec.gateway.web.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.http.HttpServletRequest;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.limits.LargeResponse;
import org.ubipri.prisec.gateway.web.limits.RequestContent;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;

/** One request from a caller with a valid token. Read its input before the transaction, which others wait for. */
public final class Call {
    private final HttpServletRequest request;
    private final Caller caller;
    private final KeyService service;
    private final RequestContent body;
    private final LargeResponse largeResponse;
    private boolean queryRead;
    private boolean bodyRead;

    Call(
            HttpServletRequest request,
            Caller caller,
            KeyService service,
            RequestContent body,
            LargeResponse largeResponse) {
        this.request = request;
        this.caller = caller;
        this.service = service;
        this.body = body;
        this.largeResponse = largeResponse;
    }

    public Caller caller() {
        return caller;
    }

    /** Runs {@code work} all or nothing, in the caller's name. */
    public <T> T administer(Function<Site, T> work) {
        if (!request.getMethod().equals("GET")) {
            refuseUnreadInput();
        }
        return service.administer(caller.actor(), unlessRevoked(work));
    }

    /** As {@link #administer}, for a change of levels in one environment. {@code work} may be run twice. */
    public <T> T administerIn(String environment, Function<Site, T> work) {
        refuseUnreadInput();
        return service.administerIn(environment, caller.actor(), unlessRevoked(work));
    }

    /** For a call as a device, once its body has arrived. The id may have passed to a new device meanwhile. */
    public void requireStillActingFor(String device) {
        if (!service.read(this::requireToken).contains(Scope.DEVICE + ":" + device) && !caller.isAdmin()) {
            throw new Problem(
                    Problem.Code.FORBIDDEN,
                    "the device was deleted during this call; ask an administrator for a token for the new one");
        }
    }

    /** The token was checked on arrival, and the call may have waited long since, for its body or for its turn. */
    private <T> Function<Site, T> unlessRevoked(Function<Site, T> work) {
        return site -> {
            requireToken(site);
            return work.apply(site);
        };
    }

    /** Returns the scopes that it still has. */
    private Set<String> requireToken(Site site) {
        return caller.scopesNow()
                .apply(site)
                .orElseThrow(() -> Problem.unauthorized(
                        "the token was revoked or expired during this call; ask an administrator for a new one"));
    }

    /** Runs {@code work} as {@link #administer} does, and then undoes it. */
    public <T> T dryRun(Function<Site, T> work) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        try {
            return administer(site -> {
                outcome.complete(work.apply(site));
                throw new Undo();
            });
        } catch (Undo undone) {
            return outcome.join();
        }
    }

    /** Honours {@code If-None-Match: *}, by which a PUT only creates. Call it in the transaction, which it undoes. */
    public Saved createdIfAsked(Saved saved, String what) {
        if (saved != Saved.CREATED
                && header(HttpHeaders.IF_NONE_MATCH).filter("*"::equals).isPresent()) {
            throw new Problem(Problem.Code.ALREADY_EXISTS, what + " exists already; choose another id");
        }
        return saved;
    }

    /** Whether {@code If-Match} is absent or has this tag. A shell easily strips its quotes, so they may be missing. */
    public boolean matches(String tag) {
        Set<String> matching = Set.of("*", "\"" + tag + "\"", tag);
        String given = header(HttpHeaders.IF_MATCH).orElse("*");
        return Stream.of(given.split(",", -1)).map(String::strip).anyMatch(matching::contains);
    }

    /** By the query's {@code format}, or else by the Accept header. */
    public boolean wantsCsv(Fields query) {
        return query.optionalParsed("format", name -> Names.find("format", name, List.of("json", "csv"), Map.of()))
                .map("csv"::equals)
                .orElseGet(() -> header(HttpHeaders.ACCEPT).orElse("").contains("text/csv"));
    }

    /** The body as a JSON object, whatever its Content-Type says. */
    public Fields fields() {
        return body().fields();
    }

    public RequestContent body() {
        bodyRead = true;
        return body;
    }

    public LargeResponse largeResponse() {
        return largeResponse;
    }

    /** All of a header's lines as one list. */
    public Optional<String> header(String name) {
        List<String> lines = Collections.list(request.getHeaders(name));
        return lines.isEmpty() ? Optional.empty() : Optional.of(String.join(",", lines));
    }

    /** Any other parameter is refused, since a misspelt filter would pass for an answer. An empty one is absent. */
    public Fields query(String... known) {
        Map<String, @Nullable String> parameters = new LinkedHashMap<>();
        for (String pair : requireNonNullElse(request.getQueryString(), "").split("&", -1)) {
            String[] parts = pair.split("=", 2);
            String name = decode(parts[0]);
            if (parameters.containsKey(name)) {
                throw new InvalidInputException(Text.printable(name), "given twice; keep one");
            }
            if (!pair.isEmpty()) {
                parameters.put(name, parts.length == 1 || parts[1].isEmpty() ? null : decode(parts[1]));
            }
        }
        if (known.length == 0 && !parameters.isEmpty()) {
            throw new InvalidInputException(
                    Text.printable(parameters.keySet().iterator().next()), "this call takes no query; remove it");
        }
        queryRead = true;
        return Fields.of(parameters).only(known);
    }

    /** Whether a space in the query was written as a plus sign, which may have been meant as one. */
    public boolean hasPlusInQuery() {
        return requireNonNullElse(request.getQueryString(), "").contains("+");
    }

    public Page page(String... filters) {
        return Page.read(query(
                Stream.concat(Stream.of("limit", "after"), Stream.of(filters)).toArray(String[]::new)));
    }

    /** A caller who gives an option that would be ignored, such as dryRun, must not find the change made without it. */
    public void refuseUnreadInput() {
        if (!queryRead) {
            query();
        }
        if (!bodyRead && !body().isEmptyDocument()) {
            throw new InvalidInputException("this call takes no body; remove it, and give any options in the query");
        }
    }

    private static String decode(String encoded) {
        if (encoded.contains("%00")) {
            // PostgreSQL fails on it, even in a search.
            throw new InvalidInputException("the query has a NUL character (%00); remove it");
        }
        try {
            return URLDecoder.decode(encoded, UTF_8);
        } catch (IllegalArgumentException e) {
            throw new InvalidInputException("the query has a % without two hex digits; write a percent sign as %25");
        }
    }

    private static final class Undo extends RuntimeException {
        Undo() {
            super(null, null, false, false);
        }
    }
}
