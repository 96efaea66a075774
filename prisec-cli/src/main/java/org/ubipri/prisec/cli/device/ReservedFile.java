package org.ubipri.prisec.cli.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.cli.options.OldFiles;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.spi.text.Text;

/** The place for a secret that can be had only once. A private draft beside it proves first that it can be written. */
final class ReservedFile implements AutoCloseable {
    /** More than any credentials take, so that a full disk shows before they are asked for. */
    private static final int RESERVED_BYTES = 4096;

    private final Path file;
    private final Path draft;
    private boolean filled;

    private ReservedFile(Path file, Path draft) {
        this.file = file;
        this.draft = draft;
    }

    static ReservedFile at(Path named) {
        try {
            // A link stays a link, and its target gets the secret.
            Path file = Files.exists(named) ? named.toRealPath() : named.toAbsolutePath();
            if (Files.exists(file) && !Files.isRegularFile(file)) {
                throw new IOException("it is not a file; name one, such as device.json");
            }
            Path directory = requireNonNull(file.getParent());
            if (!Files.isDirectory(directory)) {
                PrivateFiles.makeDirectory(directory);
            }
            // Its name is longer than the others that are needed, so it shows that those are not too long.
            Path draft = Files.createTempFile(directory, file.getFileName() + ".", ".new");
            ReservedFile reserved = new ReservedFile(file, draft);
            reserved.reserve();
            return reserved;
        } catch (IOException e) {
            throw new InvalidInputException(
                    Text.printable(named.toString()),
                    "credentials cannot be written there (" + PrivateFiles.describe(e) + "). The code is unused");
        }
    }

    /** A file that is there may be another gateway's and cannot be had again, so it is set aside. */
    void fill(String secret) {
        try {
            write((secret + "\n").getBytes(UTF_8));
            filled = true;
            OldFiles.setAside(file);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            PrivateFiles.syncDirectoryOf(file);
        } catch (IOException e) {
            String remedy = filled && Files.exists(draft) ? "they are in " + draft : "have another code issued";
            throw new IllegalStateException(
                    "the code is used, but the credentials could not be written to " + file + " ("
                            + PrivateFiles.describe(e) + "); " + remedy,
                    e);
        }
    }

    @Override
    public void close() throws IOException {
        if (!filled) {
            Files.deleteIfExists(draft);
        }
    }

    private void reserve() throws IOException {
        try {
            write(new byte[RESERVED_BYTES]);
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** It writes over the reserved blocks, and only then gives up the rest. */
    private void write(byte[] bytes) throws IOException {
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
            Channels.newOutputStream(channel).write(bytes);
            channel.truncate(bytes.length).force(true);
        }
    }
}
