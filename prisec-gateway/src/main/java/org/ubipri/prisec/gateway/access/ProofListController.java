package org.ubipri.prisec.gateway.access;

import java.util.List;
import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.spi.topics.Ids;

/** Channels with their proofs, so that a list of them takes one request. */
@RestController
final class ProofListController {
    private final AccessStore store;

    ProofListController(AccessStore store) {
        this.store = store;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/api/v1/proofs")
    ResponseEntity<byte[]> list(Call call) {
        Page page = call.page("environment");
        Optional<String> environment = page.filters().optionalParsed("environment", Ids::check);
        List<Channel> channels = call.administer(site -> site.channels()).stream()
                .filter(channel ->
                        environment.map(channel.environment()::equals).orElse(true))
                .toList();
        return Responses.ok(page.within(channels, Channel::id, channel -> describe(channel, call)));
    }

    /** Each channel has a transaction of its own, so key requests get their turn in between. */
    private Resource describe(Channel channel, Call call) {
        ChannelProofs proofs = store.proofsOf(channel);
        return new Resource()
                .with("channel", channel.toDocument())
                .with(
                        "proofs",
                        call.administer(site -> site.channel(channel.id())
                                .map(current -> proofs.describe(site, current))
                                .orElse(List.of())));
    }
}
