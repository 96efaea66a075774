package org.ubipri.prisec.gateway.storage.engine;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.flywaydb.core.api.MigrationVersion;
import org.h2.api.ErrorCode;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbcx.JdbcDataSource;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.Ownership;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.sql.Sql;

/** All that is particular to H2: where it is, and how it is opened. */
final class H2 implements Engine {
    static final String PREFIX = "jdbc:h2:";

    /** The gateway closes it last of all, and a trace file would quote rows. */
    private static final String SETTINGS = ";DB_CLOSE_ON_EXIT=FALSE;TRACE_LEVEL_FILE=0";

    /** H2 would keep rewriting a large file until it is 90% full, and every commit would wait for each long pass. */
    private static final String COMPACTION = ";AUTO_COMPACT_FILL_RATE=50";

    private final String url;
    private final @Nullable Path file;

    private H2(String url, @Nullable Path file) {
        this.url = url;
        this.file = file;
    }

    static H2 in(DataDirectory data) {
        String name = data.file("prisec").toString();
        if (name.contains(";")) {
            throw new InvalidInputException(
                    "--data", "H2 cannot keep a database under a path with a semicolon; choose another");
        }
        return new H2(PREFIX + "file:" + name + SETTINGS + COMPACTION, data.file(DataDirectory.DATABASE));
    }

    static H2 at(String url) {
        return new H2(url + SETTINGS, null);
    }

    @Override
    public Optional<byte[]> checkValue() {
        if (file != null && size() == 0) {
            return Optional.empty();
        }
        try (Connection connection =
                source(url + ";IFEXISTS=TRUE;ACCESS_MODE_DATA=r").getConnection()) {
            return hasTables(connection) ? Engine.checkValueIn(new Sql(connection)) : Optional.empty();
        } catch (SQLException e) {
            if (e.getErrorCode() == ErrorCode.DATABASE_NOT_FOUND_WITH_IF_EXISTS_1) {
                return Optional.empty();
            }
            throw cannotOpen(e);
        }
    }

    @Override
    public Connection migrate(MigrationVersion target) {
        try {
            if (file != null && !Files.exists(file)) {
                PrivateFiles.syncDirectoryOf(PrivateFiles.create(file));
            }
            Connection connection = source(url).getConnection();
            try {
                // H2 makes a file that a URL names with the usual permissions. One in use may be shared on purpose.
                if (file == null && !hasTables(connection)) {
                    fileOf(connection).ifPresent(H2::restrict);
                }
                Engine.runMigrations(source(url), target);
                return connection;
            } catch (SQLException | RuntimeException e) {
                connection.close();
                throw e;
            }
        } catch (IOException e) {
            throw DataDirectory.unusable(requireNonNull(file), e);
        } catch (SQLException e) {
            throw cannotOpen(e);
        }
    }

    @Override
    public Connection connect() throws SQLException {
        return source(url + ";IFEXISTS=TRUE").getConnection();
    }

    @Override
    public Commits writeOn(Connection connection) throws SQLException {
        return new H2Commits(connection);
    }

    @Override
    public void dropDeletedBytes(Connection connection) throws SQLException {
        Path local = fileOf(connection).orElse(null);
        try (Statement statement = connection.createStatement()) {
            Ownership before = local == null ? null : Ownership.of(local);
            statement.execute("SHUTDOWN COMPACT");
            if (local != null) {
                // H2 has put a new file in its place, with the usual permissions.
                restrict(local);
                requireNonNull(before).giveTo(local);
            }
        } catch (IOException e) {
            throw DataDirectory.unusable(requireNonNull(local), e);
        }
    }

    @Override
    public long size() {
        return file == null ? 0 : file.toFile().length();
    }

    private static void restrict(Path file) {
        try {
            PrivateFiles.restrict(file);
        } catch (IOException e) {
            throw DataDirectory.unusable(file, e);
        }
    }

    private static boolean hasTables(Connection connection) throws SQLException {
        try (ResultSet table = connection.getMetaData().getTables(null, null, "MASTER_KEY", null)) {
            return table.next();
        }
    }

    /** Empty for a database in memory or on a server. */
    private static Optional<Path> fileOf(Connection connection) throws SQLException {
        if (connection.unwrap(JdbcConnection.class).getSession().isRemote()) {
            return Optional.empty();
        }
        try (Statement statement = connection.createStatement();
                ResultSet path = statement.executeQuery("SELECT DATABASE_PATH()")) {
            return Optional.ofNullable(path.next() ? path.getString(1) : null)
                    .map(name -> new File(name + ".mv.db"))
                    .filter(File::isFile)
                    .map(File::toPath);
        }
    }

    private StoreException cannotOpen(SQLException failure) {
        String database = "the database " + (file == null ? "named by --database" : file);
        return new StoreException(
                failure.getErrorCode() == ErrorCode.DATABASE_ALREADY_OPEN_1
                        ? database + " is in use by another program; stop that one"
                        : database + " cannot be opened (H2 error " + failure.getErrorCode()
                                + "); check its path and permissions, or restore it from a backup",
                failure);
    }

    private static JdbcDataSource source(String url) {
        JdbcDataSource source = new JdbcDataSource();
        source.setURL(url);
        return source;
    }
}
