package org.ubipri.prisec.gateway.access;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.store.Event;

/** A channel's proofs, the devices that are not ready for them, and what saving the channel would do. */
@RestController
@RequestMapping("/api/v1/channels/{id}")
final class ProofsController {
    private final AccessStore store;

    ProofsController(AccessStore store) {
        this.store = store;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/proofs")
    ResponseEntity<byte[]> proofs(@PathVariable String id, Call call) {
        ChannelProofs proofs = store.proofsOf(call.administer(site -> site.requireChannel(id)));
        return Responses.ok(call.administer(site -> {
            Channel channel = site.requireChannel(id);
            return new Resource()
                    .with("proveWriter", channel.proveWriter())
                    .with("proofs", proofs.describe(site, channel));
        }));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/clients")
    ResponseEntity<byte[]> clients(@PathVariable String id, Call call) {
        Page page = call.page("state");
        Set<ClientState> states =
                page.filters().optionalParsed("state", ClientState::parseAll).orElse(Set.of(ClientState.values()));
        Channel channel = call.administer(site -> site.requireChannel(id));
        return Responses.ok(store.withClientsOf(channel, clients -> describe(clients, states, page)));
    }

    /** Saves the channel and undoes that, so the answer comes from the real rules. */
    @PostMapping("/preview")
    ResponseEntity<byte[]> preview(@PathVariable String id, Call call) {
        Page page = call.page();
        Channel given = Channel.read(id, call.fields());
        return Responses.ok(call.dryRun(site -> {
            Optional<ProofChange> change = ProofChange.ofSaving(given, site);
            ChannelRightsChange rights = ChannelRightsChange.ofSaving(given, site);
            Channel saved = site.requireChannel(id);
            Set<ClientState> refused = saved.proveWriter() ? ClientState.AT_RISK : Set.of();
            return new Resource()
                    .with("keysRetired", site.count(Event.Type.RETIREMENT))
                    .with("keysRevoked", site.count(Event.Type.REVOCATION))
                    .with("rights", rights.describe(page))
                    .with("warnings", change.map(ProofChange::warnings).orElse(List.of()))
                    .with("proofs", ChannelProofs.within(site, saved))
                    .with("clients", describe(ChannelClients.within(site, saved), refused, page));
        }));
    }

    private static Resource describe(ChannelClients clients, Set<ClientState> states, Page page) {
        Resource byState = new Resource();
        long total = 0;
        for (Map.Entry<ClientState, Long> count : clients.countByState().entrySet()) {
            byState.put(count.getKey().name(), count.getValue());
            total += states.contains(count.getKey()) ? count.getValue() : 0;
        }
        List<ChannelClients.Client> found =
                total == 0 ? List.of() : clients.first(page.toFetch(), states, page.after());
        return page.of(found, ChannelClients.Client::device, ChannelClients.Client::toDocument)
                .with("total", total)
                .with("byState", byState);
    }
}
