package org.ubipri.prisec.gateway.tokens;

import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.keys.spi.KeyService;

/** Deletes the console's expired sessions. An expired token stays until it is revoked, so that its program is told why. */
@Component
final class SessionPruner {
    private final KeyService service;

    SessionPruner(KeyService service) {
        this.service = service;
    }

    @Scheduled(fixedDelay = 10, timeUnit = TimeUnit.MINUTES)
    void prune() {
        service.administer("gateway", TokenStore::deleteExpiredSessions);
    }
}
