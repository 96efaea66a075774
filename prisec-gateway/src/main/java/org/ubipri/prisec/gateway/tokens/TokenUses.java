package org.ubipri.prisec.gateway.tokens;

import static java.util.stream.Collectors.toMap;

import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.storage.StoreException;

/**
 * When each token was last used. A use is noted in memory, and saved once the stored time is a minute old. So a busy
 * token costs one write a minute, and other gateways see the first use of an idle one within a second.
 */
@Component
final class TokenUses {
    private static final Logger LOG = LoggerFactory.getLogger(TokenUses.class);
    private static final Duration BETWEEN_SAVES = Duration.ofMinutes(1);

    private final TokenStore store;
    private final Map<String, Use> unsaved = new ConcurrentHashMap<>();

    private record Use(Instant at, Instant saveAt) {}

    TokenUses(TokenStore store) {
        this.store = store;
    }

    void note(Token token) {
        Instant now = Instant.ofEpochMilli(System.currentTimeMillis());
        Instant stored = token.lastUsedAt();
        Use use = new Use(now, stored == null ? now : stored.plus(BETWEEN_SAVES));
        unsaved.merge(token.id(), use, (known, next) -> next.at().isBefore(known.at()) ? known : next);
    }

    /** Gives each token's last use. Call it before reading the tokens, or a use that is saved in between is missed. */
    Function<Token, @Nullable Instant> snapshot() {
        Map<String, Use> known = new HashMap<>(unsaved);
        return token -> {
            Use use = known.get(token.id());
            Instant stored = token.lastUsedAt();
            return use == null || (stored != null && stored.isAfter(use.at())) ? stored : use.at();
        };
    }

    @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
    void saveThoseDue() {
        Instant now = Instant.now();
        save(use -> !use.saveAt().isAfter(now));
    }

    @PreDestroy
    void saveAll() {
        try {
            save(use -> true);
        } catch (StoreException e) {
            LOG.warn("The latest uses of tokens were not saved: {}", e.getMessage());
        }
    }

    private void save(Predicate<Use> isDue) {
        Map<String, Use> due = unsaved.entrySet().stream()
                .filter(entry -> isDue.test(entry.getValue()))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        if (!due.isEmpty()) {
            store.saveUses(due.entrySet().stream()
                    .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().at())));
            due.forEach(unsaved::remove);
        }
    }
}
