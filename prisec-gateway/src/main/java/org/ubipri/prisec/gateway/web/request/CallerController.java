package org.ubipri.prisec.gateway.web.request;

import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.security.AnyToken;
import org.ubipri.prisec.gateway.web.security.Caller;

/** Lets a program learn what its token may do, without trying each route. */
@RestController
final class CallerController {
    @AnyToken
    @GetMapping("/api/v1/me")
    ResponseEntity<byte[]> describe(Call call) {
        Caller caller = call.caller();
        return Responses.ok(documentOf(caller));
    }

    private static Resource documentOf(Caller caller) {
        Resource document = new Resource()
                .with("actor", caller.actor())
                .with("scopes", caller.scopes().stream().sorted().toList());
        return caller.owners().isEmpty() ? document : document.with("owners", Caller.describeOwners(caller.owners()));
    }
}
