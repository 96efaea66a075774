package org.ubipri.prisec.gateway.environments;

import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.ETags;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;

/** Lists, saves and deletes environments. */
@RestController
@RequestMapping("/api/v1/environments")
final class EnvironmentsController {
    @AllowedScopes(Scope.READ)
    @GetMapping
    ResponseEntity<byte[]> list(Call call) {
        Page page = call.page();
        List<Environment> all = call.administer(site -> site.environments());
        return Responses.ok(page.within(all, Environment::id, EnvironmentsController::describe));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/{id}")
    ResponseEntity<byte[]> get(@PathVariable String id, Call call) {
        return ETags.ok(describe(call.administer(site -> site.requireEnvironment(id))));
    }

    @PutMapping("/{id}")
    ResponseEntity<byte[]> put(@PathVariable String id, Call call) {
        Fields body = call.fields().only("id", "type");
        Environment environment =
                new Environment(Ids.ofDocument(id, body), body.parsed("type", EnvironmentType::parse));
        Saved saved = call.administer(site -> {
            requireMatch(call, site, id);
            return call.createdIfAsked(site.putEnvironment(environment), "environment " + id);
        });
        return ETags.saved(saved, describe(environment));
    }

    @DeleteMapping("/{id}")
    ResponseEntity<byte[]> delete(@PathVariable String id, Call call) {
        call.administer(site -> {
            requireMatch(call, site, id);
            return site.deleteEnvironment(id);
        });
        return Responses.noContent();
    }

    private static void requireMatch(Call call, Site site, String id) {
        ETags.requireMatch(call, "environment " + id, site.environment(id).map(EnvironmentsController::describe));
    }

    private static Resource describe(Environment environment) {
        return new Resource().with("id", environment.id()).with("type", environment.type());
    }
}
