package org.ubipri.prisec.gateway.environments;

import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.ETags;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Saved;

/** Lists, saves and deletes environments. */
@RestController
@RequestMapping("/api/v1/environments")
final class EnvironmentsController {
    @AllowedScopes(Scope.READ)
    @GetMapping
    ResponseEntity<byte[]> list(Call call) {
        Page page = call.page();
        List<Environment> all = call.administer(site -> site.environments());
        return Responses.ok(page.within(all, Environment::id, Environment::toDocument));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/{id}")
    ResponseEntity<byte[]> get(@PathVariable String id, Call call) {
        return ETags.ok(call.administer(site -> site.requireEnvironment(id)).toDocument());
    }

    @PutMapping("/{id}")
    ResponseEntity<byte[]> put(@PathVariable String id, Call call) {
        Environment environment = Environment.read(id, call.fields());
        return call.administer(site -> {
            requireMatch(call, site, id);
            Saved saved = call.createdIfAsked(site.putEnvironment(environment), "environment " + id);
            return ETags.saved(saved, site.requireEnvironment(id).toDocument());
        });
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
        ETags.requireMatch(call, "environment " + id, site.environment(id).map(Environment::toDocument));
    }
}
