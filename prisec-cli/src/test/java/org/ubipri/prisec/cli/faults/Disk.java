package org.ubipri.prisec.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The place of a gateway's data: a small file system of its own, where this user may mount one. */
final class Disk implements AutoCloseable {
    private static final List<String> PARTS = List.of("database", "broker");

    private final Path data;
    private final Path filler;
    private final boolean mounted;

    Disk(Path data) throws IOException {
        this.data = Files.createDirectories(data);
        this.filler = data.resolve("filler");
        this.mounted = Programs.attempt("mount", "-t", "tmpfs", "-o", "size=192m,mode=700", "tmpfs", data.toString())
                .succeeded();
    }

    /** On a full file system only a write that needs more space fails. Under a file size limit of 0 every one does. */
    List<Outage> outages(Victim gateway) {
        Outage full = new Outage(
                "full disk",
                this::fill,
                () -> assertThat(filler.toFile().delete()).isTrue(),
                PARTS);
        Outage failing = new Outage(
                "failing writes", () -> gateway.limitFileSize("0"), () -> gateway.limitFileSize("unlimited"), PARTS);
        return mounted ? List.of(full, failing) : List.of(failing);
    }

    @Override
    public void close() {
        if (mounted) {
            Programs.run("umount", data.toString());
        }
    }

    private void fill() {
        try (OutputStream out = Files.newOutputStream(filler)) {
            byte[] zeros = new byte[1 << 16];
            while (true) {
                out.write(zeros);
            }
        } catch (IOException full) {
            assertThat(filler).as("after %s", full).isNotEmptyFile();
        }
    }
}
