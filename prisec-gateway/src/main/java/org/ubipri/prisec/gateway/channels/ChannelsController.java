package org.ubipri.prisec.gateway.channels;

import java.util.List;
import java.util.Optional;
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
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.spi.topics.Ids;

/** Lists, saves and deletes channels. */
@RestController
@RequestMapping("/api/v1/channels")
final class ChannelsController {
    @AllowedScopes(Scope.READ)
    @GetMapping
    ResponseEntity<byte[]> list(Call call) {
        Page page = call.page("environment", "proveWriter");
        Optional<String> environment = page.filters().optionalParsed("environment", Ids::check);
        Optional<Boolean> proveWriter = page.filters().optional("proveWriter", page.filters()::flag);
        List<Channel> channels = call.administer(site -> site.channels()).stream()
                .filter(channel ->
                        environment.map(channel.environment()::equals).orElse(true))
                .filter(channel -> proveWriter
                        .map(wanted -> wanted == channel.proveWriter())
                        .orElse(true))
                .toList();
        return Responses.ok(page.within(channels, Channel::id, Channel::toDocument));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/{id}")
    ResponseEntity<byte[]> get(@PathVariable String id, Call call) {
        return ETags.ok(call.administer(site -> site.requireChannel(id)).toDocument());
    }

    @PutMapping("/{id}")
    ResponseEntity<byte[]> put(@PathVariable String id, Call call) {
        Channel channel = Channel.read(id, call.fields());
        return call.administer(site -> {
            requireMatch(call, site, id);
            Saved saved = call.createdIfAsked(site.putChannel(channel), "channel " + id);
            return ETags.saved(saved, site.channel(id).orElseThrow().toDocument());
        });
    }

    @DeleteMapping("/{id}")
    ResponseEntity<byte[]> delete(@PathVariable String id, Call call) {
        call.administer(site -> {
            requireMatch(call, site, id);
            return site.deleteChannel(id);
        });
        return Responses.noContent();
    }

    private static void requireMatch(Call call, Site site, String id) {
        ETags.requireMatch(call, "channel " + id, site.channel(id).map(Channel::toDocument));
    }
}
