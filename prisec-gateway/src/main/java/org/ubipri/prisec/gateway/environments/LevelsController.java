package org.ubipri.prisec.gateway.environments;

import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;

/** Who is in an environment, and at what level. Groups, users and single devices are handled alike. */
@RestController
@RequestMapping("/api/v1/environments/{id}/{kind:groups|users|devices}")
final class LevelsController {
    private static final long LONGEST_TTL_SECONDS = Integer.MAX_VALUE;

    @AllowedScopes(Scope.READ)
    @GetMapping
    ResponseEntity<byte[]> list(@PathVariable String id, @PathVariable String kind, Call call) {
        Page page = call.page();
        List<Resource> levels = call.administer(site ->
                LevelStore.subjectsIn(site, site.requireEnvironment(id).id(), Presence.Kind.ofPlural(kind), page)
                        .stream()
                        .map(subject -> describe(site, id, subject))
                        .toList());
        return Responses.ok(page.of(levels, "id"));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/{subject}")
    ResponseEntity<byte[]> get(
            @PathVariable String id, @PathVariable String kind, @PathVariable String subject, Call call) {
        return Responses.ok(
                call.administer(site -> describe(site, id, new Subject(Presence.Kind.ofPlural(kind), subject))));
    }

    @AllowedScopes(Scope.PRESENCE)
    @PutMapping("/{subject}")
    ResponseEntity<byte[]> put(
            @PathVariable String id, @PathVariable String kind, @PathVariable String subject, Call call) {
        // What a GET gave can be put back, so afterwards is let through.
        Fields body = call.fields().only("id", "level", "during", "ttlSeconds", "afterwards");
        Subject who = new Subject(Presence.Kind.ofPlural(kind), Ids.ofDocument(subject, body));
        Presence level = Presence.read(id, who, body);
        Long ttlSeconds =
                body.optionalNumber("ttlSeconds", 1, LONGEST_TTL_SECONDS).orElse(null);
        return call.administerIn(
                id, site -> Responses.saved(site.levels().put(level, ttlSeconds), describe(site, id, who)));
    }

    /** A misspelt environment is refused, or the caller would believe that someone had lost access. */
    @AllowedScopes(Scope.PRESENCE)
    @DeleteMapping("/{subject}")
    ResponseEntity<byte[]> delete(
            @PathVariable String id, @PathVariable String kind, @PathVariable String subject, Call call) {
        call.administerIn(
                id,
                site -> site.levels()
                        .delete(site.requireEnvironment(id).id(), new Subject(Presence.Kind.ofPlural(kind), subject)));
        return Responses.noContent();
    }

    private static Resource describe(Site site, String environment, Subject subject) {
        Presence presence = site.presence(site.requireEnvironment(environment).id(), subject)
                .orElseThrow(() -> SiteException.notFound("level in " + environment + " for", subject.id()));
        Resource level = new Resource().with("id", subject.id());
        level.putAll(presence.toDocument());
        return presence.isTimed()
                ? level.with("ttlSeconds", (presence.endsAt() - site.now() + 999) / 1000)
                        .with("afterwards", AfterwardsField.of(presence, site))
                : level;
    }
}
