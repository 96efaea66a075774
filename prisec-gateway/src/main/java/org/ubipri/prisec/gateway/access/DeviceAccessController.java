package org.ubipri.prisec.gateway.access;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.environments.AfterwardsField;
import org.ubipri.prisec.gateway.status.StatusService;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.suite.Suite;

/** Each device with the levels that count for it, whether its own, its owner's or a group's. */
@RestController
@RequestMapping("/api/v1/standings")
final class DeviceAccessController {
    private static final int LONGEST_SEARCH = 200;

    private final AccessStore store;
    private final StatusService statuses;

    DeviceAccessController(AccessStore store, StatusService statuses) {
        this.statuses = statuses;
        this.store = store;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping
    ResponseEntity<byte[]> list(Call call) {
        Page page = call.page("search", "environment", "level", "attention", "connected");
        Optional<String> environment = page.filters().optionalParsed("environment", Ids::check);
        Optional<AccessLevel> level = page.filters().optionalParsed("level", AccessLevel::parse);
        if (level.isPresent() && environment.isEmpty()) {
            throw new InvalidInputException("level", "a level counts in one environment; name that too");
        }
        List<String> words = page.filters()
                .optionalParsed("search", DeviceAccessController::wordsOf)
                .orElse(List.of());
        AccessStore.Found found = store.search(environment, level, words, statuses.filtersIn(page.filters()), page);
        Map<String, Resource> status = statuses.describe(found.ids());
        List<Resource> items = call.administer(site -> {
            environment.ifPresent(site::requireEnvironment);
            Rights rights = site.rights();
            return found.ids().stream()
                    .limit(page.limit())
                    .flatMap(id -> rights.accessOf(id).stream())
                    .map(device -> describe(device, rights, site).with("status", status.get(device.id())))
                    .toList();
        });
        return Responses.ok(page.of(found.ids(), id -> id, id -> id)
                .with("items", items)
                .with("total", found.total())
                .with("byLevel", found.byLevel()));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/{id}")
    ResponseEntity<byte[]> get(@PathVariable String id, Call call) {
        Resource standing = call.administer(site -> {
            Rights rights = site.rights();
            return describe(rights.accessOf(id).orElseThrow(() -> SiteException.notFound("device", id)), rights, site);
        });
        return Responses.ok(
                standing.with("status", statuses.describe(List.of(id)).get(id)));
    }

    private static List<String> wordsOf(String search) {
        if (search.length() > LONGEST_SEARCH) {
            throw new InvalidInputException("expected at most " + LONGEST_SEARCH + " characters");
        }
        return List.of(search.strip().split("\\s+", -1));
    }

    private static Resource describe(DeviceAccess device, Rights rights, Site site) {
        Collection<Channel> channels = site.channels();
        List<Resource> levels = new TreeMap<>(device.presences())
                .values().stream()
                        .map(presence -> describe(presence)
                                .with("afterwards", AfterwardsField.of(presence, site))
                                .with("suites", suitesIn(presence.environment(), device, rights, channels)))
                        .toList();
        return new Resource()
                .with("id", device.id())
                .with("profile", device.device().profileDocument())
                .with("owner", device.device().owner())
                .with("hasCredentials", device.hasCredentials())
                .with("levels", levels);
    }

    private static List<Suite> suitesIn(
            String environment, DeviceAccess device, Rights rights, Collection<Channel> channels) {
        return channels.stream()
                .filter(channel -> channel.environment().equals(environment))
                .flatMap(channel -> rights.writingSuite(device, channel).stream())
                .distinct()
                .toList();
    }

    private static Resource describe(Presence presence) {
        return new Resource()
                .with("environment", presence.environment())
                .with("level", presence.level())
                .with("during", presence.hasHours() ? presence.hours().toDocument() : null)
                .with("setFor", presence.subject().kind())
                .with("setForId", presence.subject().id())
                .with("endsAt", presence.isTimed() ? Instant.ofEpochMilli(presence.endsAt()) : null);
    }
}
