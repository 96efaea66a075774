package org.ubipri.prisec.gateway.storage;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The directory of one gateway, which no other can use until it is closed. */
public final class DataDirectory implements AutoCloseable {
    static final String LOCK = "lock";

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

    public Path file(String name) {
        return root.resolve(name);
    }

    /** Whether it holds any of what a gateway or a restore leaves there. */
    boolean hasBeenServed() {
        return Stream.of(MasterKeyFile.NAME, "admin-token", "broker", "prisec.mv.db")
                .map(this::file)
                .anyMatch(Files::exists);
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

    static StoreException unusable(Path directory, IOException failure) {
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
