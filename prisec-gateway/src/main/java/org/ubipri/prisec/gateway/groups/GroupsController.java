package org.ubipri.prisec.gateway.groups;

import java.util.List;
import java.util.Map;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.environments.LevelFields;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.ETags;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.spi.topics.Ids;

/** Lists, saves and deletes groups. */
@RestController
@RequestMapping("/api/v1/groups")
final class GroupsController {
    private final GroupStore store;

    GroupsController(GroupStore store) {
        this.store = store;
    }

    /** A list counts each group's users, since there may be thousands. */
    @AllowedScopes(Scope.READ)
    @GetMapping
    ResponseEntity<byte[]> list(Call call) {
        Page page = call.page("user");
        Map<String, Long> sizes = store.sizes(page.filters().optionalParsed("user", Ids::check), page);
        return Responses.ok(call.administer(site -> page.of(
                List.copyOf(sizes.keySet()),
                id -> id,
                id -> new Resource()
                        .with("id", id)
                        .with("userCount", sizes.get(id))
                        .with("levels", levelsOf(id, site)))));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/{id}")
    ResponseEntity<byte[]> get(@PathVariable String id, Call call) {
        return ETags.ok(call.administer(site -> site.groups().require(id)).toDocument());
    }

    @PutMapping("/{id}")
    ResponseEntity<byte[]> put(@PathVariable String id, Call call) {
        Group group = Group.read(id, call.fields());
        Saved saved = call.administer(site -> {
            requireMatch(call, site, id);
            return call.createdIfAsked(site.groups().put(group), "group " + id);
        });
        return ETags.saved(saved, group.toDocument());
    }

    @DeleteMapping("/{id}")
    ResponseEntity<byte[]> delete(@PathVariable String id, Call call) {
        call.administer(site -> {
            requireMatch(call, site, id);
            return site.groups().delete(id);
        });
        return Responses.noContent();
    }

    private static void requireMatch(Call call, Site site, String id) {
        ETags.requireMatch(call, "group " + id, site.groups().find(id).map(Group::toDocument));
    }

    private static List<Resource> levelsOf(String id, Site site) {
        return site.groups().levelsOf(id).stream().map(LevelFields::of).toList();
    }
}
