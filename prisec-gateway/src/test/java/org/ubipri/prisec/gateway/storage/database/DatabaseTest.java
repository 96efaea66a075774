package org.ubipri.prisec.gateway.storage.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.engine.Engines;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.SiteRecords;

class DatabaseTest {
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private DataDirectory data;
    private Database database;

    @BeforeEach
    void open(@TempDir Path directory) {
        data = DataDirectory.claim(directory);
        database = Database.open(data, null, null, meters);
    }

    @AfterEach
    void close() {
        database.close();
        data.close();
    }

    @Test
    void theFileStaysSmallUnderManyCommits() {
        for (int n = 0; n < 2000; n++) {
            save("room-" + n % 100);
        }

        // Each commit writes over 10 kB, so without reuse there would be over 20 MB.
        assertThat(meters.get("prisec.store.size").gauge().value()).isBetween(1.0, 5e6);
    }

    @Test
    void aReadSyncsNothingAndWritesThatWaitShareASync() throws Exception {
        long commitsAtOpening = meters.get("prisec.store.commit").timer().count();
        Semaphore gate = new Semaphore(0);
        CompletableFuture<?> reading = CompletableFuture.runAsync(() -> database.transact(records -> {
            gate.acquireUninterruptibly();
            return records.environments();
        }));
        await().until(gate::hasQueuedThreads);
        List<Thread> writers = IntStream.range(0, 20)
                .mapToObj(n -> new Thread(() -> save("room-" + n)))
                .toList();
        writers.forEach(Thread::start);
        await().until(() -> writers.stream().allMatch(writer -> writer.getState() == Thread.State.WAITING));

        gate.release();
        reading.join();
        for (Thread writer : writers) {
            writer.join();
        }

        assertThat(meters.get("prisec.store.commit").timer().count()).isEqualTo(commitsAtOpening + 1);
        assertThat(meters.get("prisec.store.batch").summary().max()).isEqualTo(20);
    }

    @Test
    void aHighWaterMarkThatCannotBeWrittenFailsTheChangeAndIsNamed() throws Exception {
        Path mark = data.file(DataDirectory.HIGH_WATER_MARK);
        Files.delete(mark);
        Files.createDirectory(mark);

        assertThatThrownBy(() -> save("hall"))
                .isInstanceOf(StoreException.class)
                .hasMessageStartingWith(mark + " cannot be written");
    }

    @Test
    void refusesWhileItsFileIsGoneAndThenWorksAgain() throws Exception {
        save("before");
        try (Connection other = Engines.of(data, null).connect()) {
            other.createStatement().execute("SHUTDOWN IMMEDIATELY");
        }
        Path away = Files.move(data.file("prisec.mv.db"), data.file("away"));

        assertThatThrownBy(() -> save("during")).isInstanceOf(StoreException.class);
        assertThat(database.isUp()).isFalse();
        assertThat(data.file("prisec.mv.db")).doesNotExist();

        Files.move(away, data.file("prisec.mv.db"));
        assertThat(database.isUp()).isTrue();
        save("after");
        List<Environment> kept = database.transact(SiteRecords::environments);
        assertThat(kept).extracting(Environment::id).containsExactly("after", "before");
    }

    /** The file as it stands is what a killed process leaves. Nearly all of these commits go into reused space. */
    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "a locked file cannot be read")
    void theFileHoldsEveryCommitThatHasReturned(@TempDir Path elsewhere) throws Exception {
        for (int commits = 1; commits <= 100; commits++) {
            save("room-" + commits);
            Files.write(elsewhere.resolve("left.mv.db"), fileAtRest());

            try (Connection recovered = Engines.of(data, "jdbc:h2:file:" + elsewhere.resolve("left"))
                    .connect()) {
                assertThat(new Sql(recovered).list("SELECT id FROM environments", row -> row.text("id")))
                        .hasSize(commits);
            }
        }
    }

    /** H2 tidies the file in the background, and a reading that overlaps that is of no one moment. */
    private byte[] fileAtRest() throws IOException {
        byte[] first = Files.readAllBytes(data.file("prisec.mv.db"));
        return Arrays.equals(first, Files.readAllBytes(data.file("prisec.mv.db"))) ? first : fileAtRest();
    }

    private void save(String environment) {
        database.transact(records -> {
            records.putEnvironment(new Environment(environment, EnvironmentType.PUBLIC));
            records.record(Event.change("ENVIRONMENT_SAVED", "test", null, null, environment));
            return true;
        });
    }
}
