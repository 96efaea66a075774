package org.ubipri.prisec.gateway.keys;

import java.util.List;
import java.util.Map;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.suite.Suite;

/** Lists message keys, and retires one on request. */
@RestController
@RequestMapping("/api/v1/keys")
final class KeysController {
    private final MessageKeyStore store;

    KeysController(MessageKeyStore store) {
        this.store = store;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping
    ResponseEntity<byte[]> list(Call call) {
        Page page = call.page("state", "channel", "writer", "holder", "suite");
        Fields filters = page.filters();
        MessageKeyStore.Filter filter = new MessageKeyStore.Filter(
                page.afterNumber(),
                filters.optionalParsed(
                        "state", name -> Names.find("key state", name, List.of(Key.State.values()), Map.of())),
                filters.optionalParsed("channel", Ids::check),
                filters.optionalParsed("writer", Ids::check),
                filters.optionalParsed("suite", Suite::parse),
                filters.optionalParsed("holder", Ids::check));
        return Responses.ok(page.of(store.newestFirst(filter, page.toFetch(), call.administer(Site::now)), "id"));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/{id}")
    ResponseEntity<byte[]> get(@PathVariable String id, Call call) {
        long number = numberOf(id);
        return Responses.ok(call.administer(site -> MessageKeyStore.require(site, number)));
    }

    @PostMapping("/{id}/retire")
    ResponseEntity<byte[]> retire(@PathVariable String id, Call call) {
        long number = numberOf(id);
        return Responses.ok(call.administer(
                site -> MessageKeyStore.require(site, site.retireKey(number).id())));
    }

    private static long numberOf(String id) {
        return Fields.of(Map.of("id", id)).number("id", 0, Long.MAX_VALUE);
    }
}
