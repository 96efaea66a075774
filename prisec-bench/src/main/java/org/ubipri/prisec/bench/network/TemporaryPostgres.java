package org.ubipri.prisec.bench.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.ubipri.prisec.bench.Deployment;

/** A PostgreSQL server on loopback with its default settings, in a temporary directory that closing removes. */
final class TemporaryPostgres implements AutoCloseable {
    /** PostgreSQL refuses to run as root. */
    private static final List<String> AS_ITS_USER =
            System.getProperty("user.name").equals("root") ? List.of("runuser", "-u", "postgres", "--") : List.of();

    private final int port = Deployment.freePort();
    private final Path programs = Path.of(run(List.of("pg_config", "--bindir")));
    private final String data = runAsItsUser("mktemp", "-d", "-t", "prisec-postgres.XXXXXX");
    private final Thread cleanUp = new Thread(this::remove);

    TemporaryPostgres() throws IOException {
        runAsItsUser(program("initdb"), "--auth=trust", "--username=prisec", "--encoding=UTF8", "--no-locale", data);
        runAsItsUser(
                program("pg_ctl"), "-D", data, "-l", data + "/log", "-o", "-h 127.0.0.1 -k '' -p " + port, "start");
        Runtime.getRuntime().addShutdownHook(cleanUp);
    }

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=prisec";
    }

    /** Returns what the statement gives, as text. */
    String sql(String statement) {
        return run(List.of(program("psql"), "-XAt", "-c", statement, url().substring("jdbc:".length())));
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleanUp);
        remove();
    }

    private void remove() {
        runAsItsUser(program("pg_ctl"), "-D", data, "-m", "immediate", "stop");
        runAsItsUser("rm", "-r", data);
    }

    private String program(String name) {
        return programs.resolve(name).toString();
    }

    private static String runAsItsUser(String... command) {
        return run(Stream.concat(AS_ITS_USER.stream(), Stream.of(command)).toList());
    }

    private static String run(List<String> command) {
        try {
            Process process = new ProcessBuilder(command)
                    .directory(new File("/"))
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(command + " failed: " + output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
