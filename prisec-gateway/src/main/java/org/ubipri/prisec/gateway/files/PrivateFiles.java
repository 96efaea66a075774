package org.ubipri.prisec.gateway.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Files and directories that only their owner can open, where the file system has such a notion. */
public final class PrivateFiles {
    private static final String DIRECTORY = "rwx------";

    private PrivateFiles() {}

    /**
     * Takes away what every user may do with a file of ours. Its group keeps its rights, since that is how a file is
     * shared on purpose.
     */
    public static void closeToOthers(Path file) {
        try {
            if (isPosix(file) && Files.isRegularFile(file) && isOurs(file)) {
                Set<PosixFilePermission> allowed = Files.getPosixFilePermissions(file);
                if (allowed.removeIf(permission -> permission.name().startsWith("OTHERS"))) {
                    Files.setPosixFilePermissions(file, allowed);
                }
            }
        } catch (IOException e) {
            // Such as a read-only mount, which warnIfExposed tells of.
        }
    }

    /** For a secret that is not ours to change. */
    public static void warnIfExposed(Path file) {
        try {
            Path real = file.toRealPath();
            if (isPosix(real)
                    && Files.getPosixFilePermissions(real).contains(PosixFilePermission.OTHERS_READ)
                    && Files.getPosixFilePermissions(requireNonNull(real.getParent()))
                            .contains(PosixFilePermission.OTHERS_EXECUTE)) {
                LoggerFactory.getLogger(PrivateFiles.class)
                        .warn("Every user of this machine can read {}; keep it to its owner with chmod 600", file);
            }
        } catch (IOException e) {
            // Such as a pipe. Reading it tells of any fault.
        }
    }

    public interface Contents {
        void writeTo(Path emptyFile) throws IOException;
    }

    public static void writeSecret(Path file, String secret) {
        replace(file, draft -> Files.writeString(draft, secret + "\n", StandardOpenOption.WRITE));
    }

    /** After a crash or a failure the file is either whole or as it was. */
    public static void replace(Path file, Contents contents) {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        try {
            Files.deleteIfExists(draft);
            try (FileChannel channel = FileChannel.open(create(draft), StandardOpenOption.WRITE)) {
                contents.writeTo(draft);
                channel.force(true);
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
            syncDirectoryOf(file.toAbsolutePath());
        } catch (IOException e) {
            throw unwritable(file, e);
        }
    }

    public static UncheckedIOException unwritable(Path file, IOException failure) {
        return new UncheckedIOException(
                file + " cannot be written (" + describe(failure) + "); check its disk and permissions", failure);
    }

    public static Path create(Path file) throws IOException {
        return Files.createFile(file, permissions(file, "rw-------"));
    }

    public static void restrict(Path file) throws IOException {
        if (isPosix(file)) {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        }
    }

    /** One that already holds files keeps its permissions, since it may be shared on purpose. */
    public static Path makeDirectory(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(requireNonNull(directory.getParent()));
            Files.createDirectory(directory, permissions(directory, DIRECTORY));
            syncDirectoryOf(directory);
        } else if (isPosix(directory) && isEmpty(directory) && isOurs(directory)) {
            Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString(DIRECTORY));
        }
        return directory;
    }

    /** A new file's name is durable only once its directory is. */
    public static void syncDirectoryOf(Path file) throws IOException {
        syncDirectory(requireNonNull(file.getParent()));
    }

    /** Does nothing on Windows, which cannot open one. */
    public static void syncDirectory(Path directory) throws IOException {
        if (isPosix(directory)) {
            try (FileChannel channel = FileChannel.open(directory)) {
                channel.force(true);
            }
        }
    }

    public static String describe(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "there is no such file";
        } else if (failure instanceof AccessDeniedException) {
            return "permission denied";
        } else if (failure instanceof FileAlreadyExistsException) {
            return "a file is in the way";
        }
        return String.valueOf(failure.getMessage());
    }

    private static boolean isEmpty(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.findAny().isEmpty();
        }
    }

    /** A mounted volume may be writable and yet another user's. */
    private static boolean isOurs(Path directory) throws IOException {
        return Files.getOwner(directory).getName().equals(System.getProperty("user.name"));
    }

    private static FileAttribute<?>[] permissions(Path path, String permissions) {
        return isPosix(path)
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }

    private static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
