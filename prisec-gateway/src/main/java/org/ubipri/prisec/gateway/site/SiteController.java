package org.ubipri.prisec.gateway.site;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.site.MissingEntries.Choice;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.limits.RequestContent;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.ProgressListener;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;

/** Exports the whole site, and applies a site file. */
@RestController
@RequestMapping("/api/v1/site")
final class SiteController {
    /** What an entry takes while it is saved, with its events and its line in the report. */
    private static final int BYTES_PER_ENTRY = 1024;

    /** What a device's credentials add to that. */
    private static final int BYTES_PER_CREDENTIALS = 2048;

    /** The calls that can be cancelled, by the ids that their callers chose. */
    private final Map<String, ProgressResponse> runs = new ConcurrentHashMap<>();

    @AllowedScopes(Scope.READ)
    @GetMapping
    void export(Call call, HttpServletResponse response) throws IOException {
        call.largeResponse().send(() -> call.administer(site -> SiteDocument.write(site)), response);
    }

    /** Returns null if it has answered with progress. */
    @PostMapping
    @Nullable
    ResponseEntity<byte[]> apply(Call call, HttpServletResponse response) throws IOException {
        Fields query = call.query("dryRun", "credentials", "format", "name", "path", "prune", "keep", "run");
        Optional<String> run = query.optionalParsed("run", Ids::check);
        Function<ProgressListener, Resource> work = readRequest(call, query);
        if (!call.header(HttpHeaders.ACCEPT).orElse("").contains(MediaType.APPLICATION_NDJSON_VALUE)) {
            if (run.isPresent()) {
                throw new InvalidInputException(
                        "run", "only a call that reports progress can be cancelled; add Accept: application/x-ndjson");
            }
            return Responses.ok(work.apply(ProgressListener.UNHEARD));
        }
        ProgressResponse progress = new ProgressResponse(response, call.largeResponse());
        if (run.isPresent() && runs.putIfAbsent(run.get(), progress) != null) {
            throw new Problem(Problem.Code.ALREADY_EXISTS, "run " + run.get() + " is under way; choose another id");
        }
        try {
            progress.follow(work);
        } finally {
            run.ifPresent(runs::remove);
        }
        return null;
    }

    /** Takes no transaction, which would wait for the run. The run's own last line tells whether this came in time. */
    @DeleteMapping("/runs/{run}")
    ResponseEntity<byte[]> cancel(@PathVariable String run, Call call) {
        call.refuseUnreadInput();
        Optional.ofNullable(runs.get(Ids.check(run))).ifPresent(ProgressResponse::cancel);
        return Responses.noContent();
    }

    private static Function<ProgressListener, Resource> readRequest(Call call, Fields query) {
        boolean dryRun = isSet(query, "dryRun");
        boolean credentials = isSet(query, "credentials");
        Choice choice = choiceIn(query);
        SiteFormat format = query.optionalParsed("format", SiteFormat::parse)
                .orElseGet(() -> SiteFormat.ofContentType(
                        call.header(HttpHeaders.CONTENT_TYPE).orElse("")));
        RequestContent body = call.body();
        SiteFile file = format == SiteFormat.CSV ? DeviceCsv.read(body.csv()) : SiteDocument.read(body.document());
        Optional<SiteFileId> fileId = idOf(file, query);
        if (fileId.isEmpty() && choice != Choice.NONE) {
            throw new InvalidInputException(
                    "name", "only a file that is known has entries to prune or keep; give it a name");
        }
        long credentialBytes = credentials ? (long) file.devices.size() * BYTES_PER_CREDENTIALS : 0;
        body.requireRoomFor(file.size(), BYTES_PER_ENTRY + (int) (credentialBytes / Math.max(1, file.size())));
        return progress -> {
            Function<Site, Resource> apply = site -> {
                site.reportTo(progress);
                MissingEntries missing = new MissingEntries(site, file, fileId, choice);
                Resource report = SiteUpdate.apply(site, file, missing, credentials, dryRun);
                progress.reached(dryRun ? "undoing the dry run" : ProgressListener.COMMITTING, 0, 0);
                return report.with("name", fileId.map(SiteFileId::name).orElse(null));
            };
            // A dry run is the real run, undone. So it meets every fault that the real one would.
            return dryRun ? call.dryRun(apply) : call.administer(apply);
        };
    }

    private static Optional<SiteFileId> idOf(SiteFile file, Fields query) {
        Optional<String> path = query.optionalParsed("path", SiteFile::checkName);
        return query.optionalParsed("name", SiteFile::checkName)
                .or(() -> Optional.ofNullable(file.name))
                .or(() -> path)
                .map(name -> new SiteFileId(name, path.orElse(null)));
    }

    private static Choice choiceIn(Fields query) {
        if (isSet(query, "prune") && isSet(query, "keep")) {
            throw new InvalidInputException("keep", "missing entries are either pruned or kept; ask for one");
        }
        return isSet(query, "prune") ? Choice.PRUNE : isSet(query, "keep") ? Choice.KEEP : Choice.NONE;
    }

    private static boolean isSet(Fields query, String name) {
        return query.optional(name, query::flag).orElse(false);
    }
}
