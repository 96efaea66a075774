package org.ubipri.prisec.gateway.storage.records;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.keys.internal.store.MemoryStore;

/** Runs the contract on every store. */
class StoreContractTest {
    @Nested
    class InMemory extends ListenersContract {
        @BeforeEach
        void open() {
            store = new MemoryStore();
        }
    }

    @Nested
    class OnH2 extends OnDisk {}

    @Nested
    class OnPostgres extends OnDisk {
        OnPostgres() {
            url = PostgresServer.shared().newSite();
        }
    }

    abstract static class OnDisk extends ListenersContract {
        String url;
        private DataDirectory data;
        private Database database;

        @BeforeEach
        void open(@TempDir Path directory) {
            data = DataDirectory.claim(directory);
            reopen();
        }

        /** So that what is read comes from the file, not from a cache. */
        @Override
        void reopen() {
            if (database != null) {
                database.close();
            }
            database = Database.open(data, url, null, new SimpleMeterRegistry());
            store = database;
        }

        @AfterEach
        void close() {
            database.close();
            data.close();
        }
    }
}
