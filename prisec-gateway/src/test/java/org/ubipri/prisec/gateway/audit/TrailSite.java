package org.ubipri.prisec.gateway.audit;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.trail.StoredEvent;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.suite.Suite;

/** A gateway's store alone, and a second connection to its database for someone who lacks the master key. */
final class TrailSite implements AutoCloseable {
    final Path directory;
    final String url;
    MasterKeyFile key;
    Database database;

    private DataDirectory data;

    TrailSite(Path directory, String url, MasterKeyFile key) {
        this.directory = directory;
        this.url = url;
        this.key = key;
        start();
    }

    static TrailSite begin(String engine, Path shelf) throws IOException {
        return new TrailSite(shelf.resolve("data"), newDatabase(engine, shelf), newKey(shelf));
    }

    static String newDatabase(String engine, Path shelf) {
        return engine.equals("H2")
                ? "jdbc:h2:file:" + shelf.resolve("database-" + UUID.randomUUID())
                : PostgresServer.shared().newSite();
    }

    static MasterKeyFile newKey(Path shelf) throws IOException {
        return new MasterKeyFile(Files.writeString(shelf.resolve("key"), "5a".repeat(32)));
    }

    void start() {
        data = DataDirectory.claim(directory);
        database = Database.open(data, url, key, new SimpleMeterRegistry());
    }

    /** Changes and grants in turn, so that a new trail's odd ids are one chain and its even ids another. */
    void record(int pairs) {
        database.transact(records -> {
            for (long n = 0; n < pairs; n++) {
                records.record(Event.change("LEVEL_SET", "ana", "lock", null, "device lock is GUEST in home"));
                records.record(
                        new Event(Event.Type.GRANT, "READ", "device lock", "lock", "door", -n, Suite.AES_128_GCM, ""));
            }
            return true;
        });
    }

    /** As "REMOVED 7", or "intact". */
    String verdict() {
        return verdictFrom(StoredEvent.FIRST_ID);
    }

    String verdictFrom(long id) {
        return new TrailVerifier(database)
                .verify(id)
                .map(found -> found.kind() + " " + found.event())
                .orElse("intact");
    }

    void keepNewest(long events) {
        new AuditPruner(database, new AuditLimits(Duration.ofDays(1), events)).prune();
    }

    List<String> column(String name) {
        return database.browse(sql -> sql.texts("SELECT " + name + " FROM events ORDER BY id"));
    }

    /** Runs statements that are separated by semicolons. */
    void edit(String statements) {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            statement.execute(statements);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    void editWhileStopped(String statements) {
        close();
        edit(statements);
        start();
    }

    /** Copies tables aside, for {@link #puttingBack}. */
    void copy(String... tables) {
        Stream.of(tables).forEach(table -> edit("CREATE TABLE old_%1$s AS SELECT * FROM %1$s".formatted(table)));
    }

    static String puttingBack(String... tables) {
        return Stream.of(tables)
                .map("DELETE FROM %1$s; INSERT INTO %1$s SELECT * FROM old_%1$s;"::formatted)
                .collect(Collectors.joining());
    }

    @Override
    public void close() {
        database.close();
        data.close();
    }
}
