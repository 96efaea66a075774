package org.ubipri.prisec.gateway.storage.database;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.Site;

/** A transaction that has made its change, and commits only when it is closed. */
final class OpenTransaction implements AutoCloseable {
    private final CompletableFuture<Void> changed = new CompletableFuture<>();
    private final CompletableFuture<Void> mayCommit = new CompletableFuture<>();
    private final CompletableFuture<Void> committed;

    /** {@code administer} runs the work that it is given in a transaction. */
    OpenTransaction(Consumer<Function<Site, Boolean>> administer, Consumer<Site> change) {
        committed = CompletableFuture.runAsync(
                () -> administer.accept(site -> {
                    change.accept(site);
                    changed.complete(null);
                    // PostgreSQL would end a transaction that is idle for long.
                    await().pollInSameThread()
                            .atMost(5, MINUTES)
                            .until(() -> Sql.of(site.records()).exists("SELECT 1") && mayCommit.isDone());
                    return true;
                }),
                task -> new Thread(task).start());
        CompletableFuture.anyOf(changed, committed).join();
    }

    static OpenTransaction onSite(KeyService service, Consumer<Site> change) {
        return new OpenTransaction(work -> service.administer("test", work), change);
    }

    static OpenTransaction in(String environment, KeyService service, Consumer<Site> change) {
        return new OpenTransaction(work -> service.administerIn(environment, "test", work), change);
    }

    @Override
    public void close() {
        mayCommit.complete(null);
        committed.join();
    }
}
