package org.ubipri.prisec.gateway.storage;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.spi.ModuleApi;

/** The directory of one gateway, which no other can use until it is closed. */
@ModuleApi
public final class DataDirectory implements AutoCloseable {
    public static final String LOCK = "lock";
    public static final String MASTER_KEY = "master-key";
    public static final String DATABASE = "prisec.mv.db";
    public static final String HIGH_WATER_MARK = "high-water-mark";
    private static final String ADMIN_TOKEN = "admin-token";

    /** Closing any channel on a file frees the process's lock on it, so a second one must never be opened. */
    private static final Set<Path> IN_USE = ConcurrentHashMap.newKeySet();

    private final Path root;
    private final FileChannel lock;

    private DataDirectory(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    /** Makes the directory if it is missing. */
    public static DataDirectory claim(Path directory) {
        try {
            Path root = PrivateFiles.makeDirectory(directory.toAbsolutePath()).toRealPath();
            if (!IN_USE.add(root)) {
                throw inUse(root);
            }
            try {
                return new DataDirectory(root, lock(root));
            } catch (IOException | StoreException e) {
                IN_USE.remove(root);
                throw e;
            }
        } catch (IOException e) {
            throw unusable(directory, e);
        }
    }

    /** For a command that works on a gateway's data, where a missing directory is a mistake. */
    public static DataDirectory claimExisting(Path directory) {
        if (!Files.isDirectory(directory)) {
            throw new InvalidInputException("--data", "there is no directory " + directory + "; give the gateway's");
        }
        return claim(directory);
    }

    /** As {@link PrivateFiles#replace}, for a file in a data directory. */
    public static void replace(Path file, PrivateFiles.Contents contents) {
        PrivateFiles.replace(file, draft -> {
            contents.writeTo(draft);
            giveToGateway(draft);
        });
    }

    /** Root may run a command on the directory of a gateway that runs as another user, who made its lock. */
    public static void giveToGateway(Path file) {
        try {
            Ownership.of(file.resolveSibling(LOCK)).giveTo(file);
        } catch (IOException e) {
            throw PrivateFiles.unwritable(file, e);
        }
    }

    public Path root() {
        return root;
    }

    public Path file(String name) {
        return root.resolve(name);
    }

    /**
     * Whether a database has been opened from it. A directory of the first release has no mark, but other things that are
     * made only after that. A master key or a token alone may have been put there for the first start.
     */
    public boolean hasBeenServed() {
        return has(HIGH_WATER_MARK) || has("broker") || (has(ADMIN_TOKEN) && has(DATABASE));
    }

    private boolean has(String name) {
        return Files.exists(file(name));
    }

    /** For files that were copied into place. */
    public void closeToOthers() {
        for (String name : List.of(MASTER_KEY, ADMIN_TOKEN, DATABASE)) {
            PrivateFiles.closeToOthers(file(name));
        }
    }

    /** Makes it if it is missing. */
    public Path directory(String name) {
        try {
            return PrivateFiles.makeDirectory(file(name));
        } catch (IOException e) {
            throw unusable(root, e);
        }
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException e) {
            throw unusable(root, e);
        } finally {
            IN_USE.remove(root);
        }
    }

    public static StoreException unusable(Path directory, IOException failure) {
        return new StoreException(
                "the data directory " + directory + " cannot be used (" + PrivateFiles.describe(failure)
                        + "); give --data a directory that you can write to",
                failure);
    }

    private static FileChannel lock(Path root) throws IOException {
        Path file = root.resolve(LOCK);
        FileChannel channel =
                FileChannel.open(Files.exists(file) ? file : PrivateFiles.create(file), StandardOpenOption.WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            throw inUse(root);
        }
        return channel;
    }

    private static StoreException inUse(Path root) {
        return new StoreException(
                "the data directory " + root + " is in use by another gateway; stop that one, unless --data is wrong");
    }
}
