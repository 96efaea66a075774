package org.ubipri.prisec.gateway.keys;

import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.keys.spi.KeyService;

/** Ends timed levels and keys on time even when no request comes. */
@Component
final class KeySweeper {
    private final KeyService service;

    KeySweeper(KeyService service) {
        this.service = service;
    }

    @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
    void sweep() {
        service.sweep();
    }
}
