package org.ubipri.prisec.gateway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** One real PostgreSQL for the whole test run, on a free loopback port. Skipped or failed as {@link Mosquitto} is. */
public final class PostgresServer implements AutoCloseable {
    private static final boolean ROOT = System.getProperty("user.name").equals("root");
    private static PostgresServer running;

    private final Path directory = Files.createTempDirectory("prisec-postgres");
    private final int port = Mosquitto.freePort();
    private final Thread cleanUp = new Thread(this::remove);
    private boolean up;

    /** With a primary, an asynchronous standby of it. */
    private PostgresServer(PostgresServer primary) throws IOException {
        giveToServer(directory);
        if (primary == null) {
            run(
                    "initdb",
                    "--no-sync",
                    "--auth=trust",
                    "--username=prisec",
                    "--encoding=UTF8",
                    "--locale=C",
                    "--locale-provider=icu",
                    "--icu-locale=en",
                    "data");
        } else {
            run("pg_basebackup", ("-h 127.0.0.1 -U prisec -D data -R -N -c fast -p " + primary.port).split(" "));
        }
        start();
        Runtime.getRuntime().addShutdownHook(cleanUp);
    }

    public static synchronized PostgresServer shared() {
        try {
            running = running == null ? new PostgresServer(null) : running;
            return running;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A streaming standby of this server, for the caller to close. */
    public PostgresServer standby() throws IOException {
        return new PostgresServer(this);
    }

    public void promote() {
        run("pg_ctl", "-D", "data", "promote");
    }

    /** Restarts it with TLS, under that certificate. */
    public void secure(Pki pki, String certificate) throws IOException {
        crash();
        for (String ending : List.of(".crt", ".key")) {
            Path file = directory.resolve("data/server" + ending);
            Files.writeString(file, pki.text(certificate + ending));
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
            giveToServer(file);
        }
        // With a CA it asks each client for a certificate, and does not insist on one.
        giveToServer(Files.writeString(directory.resolve("data/root.crt"), pki.text("ca.crt")));
        Files.writeString(
                directory.resolve("data/postgresql.auto.conf"),
                "ssl = on\nssl_ca_file = 'root.crt'\n",
                StandardOpenOption.APPEND);
        start();
    }

    public int port() {
        return port;
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleanUp);
        remove();
    }

    private void remove() {
        if (up) {
            crash();
        }
        FileSystemUtils.deleteRecursively(directory.toFile());
    }

    private static void giveToServer(Path file) throws IOException {
        if (ROOT) {
            Files.setOwner(
                    file, file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
        }
    }

    /** The URL of an empty schema. */
    public String newSite() {
        String schema = "site_" + UUID.randomUUID().toString().substring(0, 8);
        try (Connection connection = DriverManager.getConnection(url("postgres", "prisec"))) {
            connection.createStatement().execute("CREATE SCHEMA " + schema);
            return url("postgres", "prisec") + "&currentSchema=" + schema;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public String url(String database, String user) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?user=" + user;
    }

    /** Ends it with no checkpoint, until {@link #start}. */
    public void crash() {
        run("pg_ctl", "-D", "data", "-m", "immediate", "stop");
        up = false;
    }

    public void start() {
        run("pg_ctl", "-D", "data", "-l", "log", "-o", "-h 127.0.0.1 -k '' -p " + port, "start");
        up = true;
    }

    /** Lets a shell call PostgreSQL's programs by their names. */
    public static String shellFunctions() throws IOException {
        StringBuilder functions = new StringBuilder();
        for (String program : List.of("initdb", "pg_ctl", "createdb")) {
            functions.append("%s() { %s \"$@\"; }\n".formatted(program, String.join(" ", commandFor(program))));
        }
        return functions.toString();
    }

    public static void stopIfRunning(Path data) throws IOException {
        if (Files.exists(data.resolve("postmaster.pid"))) {
            List<String> command = commandFor("pg_ctl");
            command.addAll(List.of("-D", ".", "-m", "immediate", "stop"));
            new ProcessBuilder(command)
                    .directory(data.toFile())
                    .start()
                    .onExit()
                    .join();
        }
    }

    /** PostgreSQL refuses to run as root. */
    private static List<String> commandFor(String program) throws IOException {
        List<String> command = new ArrayList<>(ROOT ? List.of("runuser", "-u", "postgres", "--") : List.of());
        command.add(programs().resolve(program).toString());
        return command;
    }

    private void run(String program, String... arguments) {
        try {
            List<String> command = commandFor(program);
            command.addAll(List.of(arguments));
            Path output = Files.createTempFile(directory, program, ".log");
            Process process = new ProcessBuilder(command)
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            assertThat(process.onExit().join().exitValue())
                    .as(Files.readString(output))
                    .isZero();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Debian keeps the server's programs off the path. */
    private static Path programs() throws IOException {
        Path debian = Path.of("/usr/lib/postgresql");
        try (Stream<Path> versions = Files.isDirectory(debian) ? Files.list(debian) : Stream.empty()) {
            return versions.map(version -> version.resolve("bin"))
                    .filter(bin -> Files.exists(bin.resolve("initdb")))
                    .max(Comparator.naturalOrder())
                    .orElseGet(() -> Mosquitto.program("initdb").getParent());
        }
    }
}
