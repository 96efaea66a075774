package org.ubipri.prisec.gateway.broker;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A device's session on the embedded broker that outlives its connection.
 *
 * @param awaySince null while its client is connected; never before the broker's start
 */
public record StoredSession(
        String device,
        String clientId,
        @Nullable Instant awaySince,
        List<String> filters,
        long queuedMessages,
        long queuedBytes) {}
