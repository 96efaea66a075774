package org.ubipri.prisec.gateway.site;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.Function;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Allows;
import org.ubipri.prisec.gateway.web.Answers;
import org.ubipri.prisec.gateway.web.Body;
import org.ubipri.prisec.gateway.web.Call;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Scope;
import org.ubipri.prisec.internal.Fields;
import org.ubipri.prisec.keys.internal.Site;

@RestController
@RequestMapping("/api/v1/site")
final class SiteController {
    /** What an entry takes while it is saved, with its events and its line in the report. */
    private static final int BYTES_PER_ENTRY = 1024;

    /** A device's credentials are in the report too. */
    private static final int BYTES_PER_ENTRY_WITH_CREDENTIALS = 3072;

    @Allows(Scope.READ)
    @GetMapping
    void export(Call call, HttpServletResponse response) throws IOException {
        call.longAnswer().send(() -> call.administer(site -> SiteDocument.write(site.records())), response);
    }

    @PostMapping
    ResponseEntity<byte[]> apply(Call call) {
        Fields query = call.query("dryRun", "credentials");
        boolean dryRun = query.optional("dryRun", query::flag).orElse(false);
        boolean credentials = query.optional("credentials", query::flag).orElse(false);
        Body body = call.body();
        SiteFile file = SiteFile.parse(body.file(), body::document);
        body.requireRoomFor(file.size(), credentials ? BYTES_PER_ENTRY_WITH_CREDENTIALS : BYTES_PER_ENTRY);
        Function<Site, Resource> apply = site -> new Applying(site, file, credentials).report(dryRun);
        // A dry run is the real run, undone. So it meets every fault that the real one would.
        return Answers.ok(dryRun ? call.rehearse(apply) : call.administer(apply));
    }
}
