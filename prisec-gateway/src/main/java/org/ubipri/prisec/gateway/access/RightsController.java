package org.ubipri.prisec.gateway.access;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.environments.TimeField;
import org.ubipri.prisec.gateway.status.StatusService;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.suite.Suite;

/** Who can write and read what, seen from a device or from a channel, and the size of the site. */
@RestController
@RequestMapping("/api/v1")
final class RightsController {
    private static final int DEVICES_AT_ONCE = 500;

    private final AccessStore store;
    private final StatusService statuses;

    RightsController(AccessStore store, StatusService statuses) {
        this.statuses = statuses;
        this.store = store;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/devices/{id}/rights")
    ResponseEntity<byte[]> ofDevice(@PathVariable String id, Call call) {
        Page page = call.page();
        return Responses.ok(call.administer(site -> {
            Rights rights = site.rights();
            DeviceAccess device = rights.accessOf(id).orElseThrow(() -> SiteException.notFound("device", id));
            List<Channel> channels = site.channels().stream()
                    .filter(channel -> device.presences().containsKey(channel.environment()))
                    .toList();
            return page.within(channels, Channel::id, channel -> describe(device, channel, rights));
        }));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/channels/{id}/rights")
    ResponseEntity<byte[]> ofChannel(@PathVariable String id, Call call) {
        Page page = call.page("at", "role");
        Optional<TimeField> at = TimeField.in(page.filters());
        Optional<Role> role = page.filters()
                .optionalParsed("role", name -> Names.find("role", name, List.of(Role.values()), Map.of()));
        String environment = call.administer(site -> site.requireChannel(id)).environment();
        List<Resource> found = new ArrayList<>();
        // In several transactions, so that a search through many devices holds up no key request for long.
        for (List<String> ids = store.devicesAround(environment, page.after(), DEVICES_AT_ONCE);
                !ids.isEmpty() && found.size() < page.toFetch();
                ids = store.devicesAround(environment, ids.get(ids.size() - 1), DEVICES_AT_ONCE)) {
            List<String> some = ids;
            found.addAll(call.administer(site -> {
                Channel channel = site.requireChannel(id);
                Rights rights = at.map(time -> time.in(site.requireEnvironment(channel.environment())))
                        .map(time -> site.outlook().rightsAt(time))
                        .orElseGet(site::rights);
                return some.stream()
                        .flatMap(device -> rights.accessOf(device).stream())
                        .filter(device -> device.presences().containsKey(channel.environment()))
                        .filter(device -> role.isEmpty()
                                || (!device.lacksProofsFor(channel) && rights.can(role.get(), device, channel)))
                        .limit(page.toFetch() - found.size())
                        .map(device -> describe(device, channel, rights))
                        .toList();
            }));
        }
        return Responses.ok(page.of(found, "device"));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/summary")
    ResponseEntity<byte[]> summarise() {
        return Responses.ok(store.summary()
                .with("devicesConnected", statuses.connectedCount())
                .with("attention", statuses.counts()));
    }

    private static Resource describe(DeviceAccess device, Channel channel, Rights rights) {
        boolean refused = device.lacksProofsFor(channel);
        Optional<Suite> suite = refused ? Optional.empty() : rights.writingSuite(device, channel);
        return new Resource()
                .with("device", device.id())
                .with("owner", device.device().owner())
                .with("channel", channel.id())
                .with("environment", channel.environment())
                .with("topic", channel.topic().toString())
                .with("level", device.levelIn(channel.environment()))
                .with("write", suite.isPresent())
                .with("read", !refused && rights.can(Role.READER, device, channel))
                .with("suite", suite.orElse(null));
    }
}
