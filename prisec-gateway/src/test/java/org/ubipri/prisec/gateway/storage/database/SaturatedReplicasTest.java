package org.ubipri.prisec.gateway.storage.database;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.gateway.storage.database.TwoWings.Replica;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.keys.spi.store.StoreLock;

/** Two gateways whose long batches of WRITEs overlap without end, and a third that has something to revoke. */
class SaturatedReplicasTest {
    private final AtomicLong batchesBegun = new AtomicLong();
    private final AtomicBoolean stopped = new AtomicBoolean();

    static Stream<StoreLock> locksOfRevocations() {
        return Stream.of(StoreLock.SITE, StoreLock.environment("north"));
    }

    @ParameterizedTest
    @MethodSource("locksOfRevocations")
    void aRevocationGetsItsTurn(StoreLock lock, @TempDir Path directory) throws Exception {
        try (TwoWings site = new TwoWings(directory, PostgresServer.shared().newSite())) {
            Replica revoking = site.start();
            List<Replica> saturated = List.of(site.start(), site.start());
            List<Thread> loads = saturated.stream()
                    .map(replica -> new Thread(() -> runBatches(replica)))
                    .toList();
            try {
                for (Thread load : loads) {
                    long before = batchesBegun.get();
                    load.start();
                    await().until(() -> batchesBegun.get() > before);
                }
                CompletableFuture<Boolean> revoked = new CompletableFuture<>();
                revoking.database()
                        .transact(LockPlan.of(lock), records -> true, outcome -> revoked.complete(outcome.get()));

                assertThat(revoked).succeedsWithin(Duration.ofSeconds(40));
            } finally {
                stopped.set(true);
                for (Thread load : loads) {
                    load.join();
                }
            }
        }
    }

    /** Each lasts until well after the other gateway's next has begun, or for about a second. */
    private void runBatches(Replica replica) {
        while (!stopped.get()) {
            replica.database().transact(LockPlan.of(StoreLock.sharedEnvironment("north")), records -> {
                long own = batchesBegun.incrementAndGet();
                for (int pauses = 0; pauses < 10 && batchesBegun.get() == own; pauses++) {
                    pause(100);
                }
                pause(300);
                return true;
            });
        }
    }

    private static void pause(long millis) {
        await().pollInSameThread().pollDelay(millis, MILLISECONDS).until(() -> true);
    }
}
