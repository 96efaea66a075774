package org.ubipri.prisec.gateway.access;

import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;

/** The size of the site, without paging through it. */
@RestController
final class SummaryController {
    /** An OSCORE context counts as credentials, and a device may have both. */
    private static final String WITH_CREDENTIALS =
            "(SELECT device FROM links UNION SELECT device FROM oscore_contexts) known";

    private final Database database;

    SummaryController(Database database) {
        this.database = database;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/api/v1/summary")
    ResponseEntity<byte[]> summarise() {
        return Responses.ok(database.browse(sql -> new Resource()
                .with("environments", count(sql, "environments"))
                .with("channels", count(sql, "channels"))
                .with("devices", count(sql, "devices"))
                .with("devicesWithCredentials", count(sql, WITH_CREDENTIALS))
                .with("activeKeys", count(sql, "message_keys WHERE state = 'ACTIVE'"))));
    }

    private static long count(Sql sql, String rows) {
        return sql.one("SELECT COUNT(*) AS n FROM " + rows, row -> row.number("n"))
                .orElseThrow();
    }
}
