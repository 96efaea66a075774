package org.ubipri.prisec.gateway.access;

import java.util.List;
import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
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
import org.ubipri.prisec.suite.Suite;

/** Who can write and read what, seen from a device or from a channel, and the size of the site. */
@RestController
@RequestMapping("/api/v1")
final class RightsController {
    private final AccessStore store;

    RightsController(AccessStore store) {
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
        Page page = call.page();
        Channel channel = call.administer(site -> site.requireChannel(id));
        List<String> ids = store.devicesIn(channel.environment(), page);
        List<Resource> items = call.administer(site -> {
            Channel current = site.requireChannel(id);
            Rights rights = site.rights();
            return ids.stream()
                    .limit(page.limit())
                    .flatMap(device -> rights.accessOf(device).stream())
                    .map(device -> describe(device, current, rights))
                    .toList();
        });
        return Responses.ok(page.of(ids, device -> device, device -> device).with("items", items));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/summary")
    ResponseEntity<byte[]> summarise() {
        return Responses.ok(store.summary());
    }

    private static Resource describe(DeviceAccess device, Channel channel, Rights rights) {
        boolean refused = device.lacksProofsFor(channel);
        Optional<Suite> suite = refused ? Optional.empty() : rights.writingSuite(device, channel);
        return new Resource()
                .with("device", device.id())
                .with("channel", channel.id())
                .with("environment", channel.environment())
                .with("topic", channel.topic().toString())
                .with("level", device.levelIn(channel.environment()))
                .with("write", suite.isPresent())
                .with("read", !refused && rights.can(Role.READER, device, channel))
                .with("suite", suite.orElse(null));
    }
}
