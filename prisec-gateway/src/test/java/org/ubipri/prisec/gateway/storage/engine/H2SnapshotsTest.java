package org.ubipri.prisec.gateway.storage.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.flywaydb.core.api.MigrationVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;

class H2SnapshotsTest {
    @Test
    void aCommitIsHiddenFromTheReaderUntilItIsPublished(@TempDir Path directory) throws SQLException {
        Engine h2 = H2.at("jdbc:h2:file:" + directory.resolve("prisec"));
        try (Connection writer = h2.migrate(MigrationVersion.LATEST);
                Connection reader = h2.connect()) {
            writer.setAutoCommit(false);
            reader.setAutoCommit(false);
            Engine.Commits commits = h2.writeOn(writer);
            Engine.Snapshots snapshots = commits.readOn(reader);
            Sql reading = new Sql(reader);
            StaleEntries stale = StaleEntries.everything();

            for (int commit = 1; commit <= 3; commit++) {
                Counters.TIME.set(new Sql(writer), commit);
                new Sql(writer).update("INSERT INTO recent_commits (generation, stale) VALUES (?, '')", commit);
                commits.commit(true, stale);
                for (int batch = 0; batch < 2; batch++) {
                    assertThat(snapshots.begin()).isEmpty();
                    assertThat(Counters.TIME.get(reading)).isEqualTo(commit - 1);
                    assertThat(reading.number("SELECT MAX(generation) FROM recent_commits"))
                            .isEqualTo(commit - 1);
                    snapshots.end();
                }

                commits.publish(stale);
                assertThat(snapshots.begin())
                        .hasValueSatisfying(
                                seen -> assertThat(seen.isEverything()).isTrue());
                assertThat(Counters.TIME.get(reading)).isEqualTo(commit);
                assertThat(reading.number("SELECT MAX(generation) FROM recent_commits"))
                        .isEqualTo(commit);
                snapshots.end();
            }
            commits.close();
        }
    }
}
