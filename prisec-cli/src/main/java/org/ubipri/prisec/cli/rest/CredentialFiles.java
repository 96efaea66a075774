package org.ubipri.prisec.cli.rest;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.cli.options.OldFiles;
import org.ubipri.prisec.gateway.devices.CHeader;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.keys.spi.site.ProgressListener;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.spi.util.DaemonThreads;

/** Keeps credentials that the gateway shows only once. */
final class CredentialFiles {
    /** Thousands of files take seconds to sync, so all wait in this one first, where the next run finds them. */
    private static final String UNWRITTEN = ".unwritten";

    /** Files that are synced at the same time share the wait for the disk. */
    private static final int FILES_AT_ONCE = 16;

    private static final int REISSUED_AT_ONCE = 64;

    private static final int LARGEST_LIST_BYTES = 1 << 30;

    private final Path directory;
    private final boolean cHeaders;
    private int finished;

    private CredentialFiles(Path directory, boolean cHeaders) {
        this.directory = directory;
        this.cHeaders = cHeaders;
    }

    /** Proves that the directory takes files, before anything is issued. It finishes a run that was cut off. */
    static CredentialFiles prepare(Path directory, boolean cHeaders) {
        try {
            Path made = PrivateFiles.makeDirectory(directory.toAbsolutePath());
            Files.delete(Files.createTempFile(made, ".probe", ""));
            CredentialFiles files = new CredentialFiles(made, cHeaders);
            files.finishEarlierRun();
            return files;
        } catch (IOException e) {
            throw new InvalidInputException(
                    Text.printable(directory.toString()),
                    "credentials cannot be written there (" + PrivateFiles.describe(e) + "); nothing was changed");
        }
    }

    static Path fileOf(Path directory, String device) {
        return directory.resolve(Ids.check(device) + ".json");
    }

    /** Those that cannot be written are revoked, so that the next run issues them again. */
    void write(List<?> issued, RemoteGateway gateway, ProgressListener progress) {
        if (issued.isEmpty()) {
            return;
        }
        Map<String, Throwable> failures = new LinkedHashMap<>();
        try {
            PrivateFiles.writeSecret(
                    directory.resolve(UNWRITTEN), Json.write(Map.of("cHeaders", cHeaders, "credentials", issued)));
            failures.putAll(writeAll(issued, progress));
        } catch (UncheckedIOException e) {
            issued.forEach(document -> failures.put(deviceOf(document), e));
        }
        failures.keySet().forEach(device -> gateway.delete("devices/" + device + "/credentials"));
        forgetUnwritten();
        if (!failures.isEmpty()) {
            Throwable first = failures.values().iterator().next();
            throw new IllegalStateException(
                    "the site was applied, but " + failures.size() + " credentials could not be written ("
                            + first.getMessage() + ") and are revoked; fix that and run this again",
                    first);
        }
    }

    /** Returns why some failed, by device. */
    private Map<String, Throwable> writeAll(List<?> issued, ProgressListener progress) {
        ExecutorService threads = Executors.newFixedThreadPool(FILES_AT_ONCE, DaemonThreads.named("prisec-files"));
        Map<String, CompletableFuture<Void>> writes = new LinkedHashMap<>();
        for (Object document : issued) {
            writes.put(deviceOf(document), CompletableFuture.runAsync(() -> write(document, cHeaders), threads));
        }
        threads.shutdown();
        Map<String, Throwable> failures = new LinkedHashMap<>();
        progress.forEach("writing credentials", writes.entrySet(), write -> {
            try {
                write.getValue().join();
            } catch (CompletionException e) {
                failures.put(write.getKey(), requireNonNull(e.getCause()));
            }
        });
        return failures;
    }

    /**
     * Replaces these devices' credentials, and returns the devices that it came to before {@code stop} held. One that
     * fails still has no file, so the next run takes it up again.
     */
    List<String> reissue(List<String> devices, RemoteGateway gateway, ProgressListener progress, BooleanSupplier stop) {
        int done = 0;
        while (done < devices.size() && !stop.getAsBoolean()) {
            progress.reached("reissuing credentials", done, devices.size());
            List<Map<?, ?>> issued = new ArrayList<>();
            try {
                for (String device : devices.subList(done, Math.min(devices.size(), done + REISSUED_AT_ONCE))) {
                    issued.add(gateway.post("devices/" + Ids.check(device) + "/credentials", ""));
                }
            } finally {
                write(issued, gateway, ProgressListener.UNHEARD);
            }
            done += issued.size();
        }
        return devices.subList(0, done);
    }

    static List<String> missingIn(Path directory, List<String> devices) {
        return devices.stream()
                .filter(device -> !Files.exists(fileOf(directory, device)))
                .toList();
    }

    /** How many credentials of an interrupted run were written now. */
    int finished() {
        return finished;
    }

    private void finishEarlierRun() throws IOException {
        Path list = directory.resolve(UNWRITTEN);
        if (!Files.exists(list)) {
            return;
        }
        FileTime listed = Files.getLastModifiedTime(list);
        Fields earlier = InputFiles.parse(list, LARGEST_LIST_BYTES, Fields::parse);
        for (Object document : earlier.value("credentials", issued -> (List<?>) issued)) {
            // A later file is that run's own, or has been put there since and may hold newer credentials.
            Path file = fileOf(directory, deviceOf(document));
            if (!Files.exists(file) || Files.getLastModifiedTime(file).compareTo(listed) < 0) {
                write(document, earlier.flag("cHeaders"));
                finished++;
            }
        }
        forgetUnwritten();
    }

    private void forgetUnwritten() {
        try {
            Files.deleteIfExists(directory.resolve(UNWRITTEN));
        } catch (IOException e) {
            throw new IllegalStateException(
                    directory.resolve(UNWRITTEN) + " holds credentials and cannot be deleted ("
                            + PrivateFiles.describe(e) + "); delete it",
                    e);
        }
    }

    /** The JSON comes last, since it marks the device as done. */
    private void write(Object document, boolean withHeader) {
        String device = deviceOf(document);
        if (withHeader) {
            put(directory.resolve(device + ".h"), CHeader.expose(DeviceSecrets.read(Fields.of(document))));
        }
        put(fileOf(directory, device), Json.writeIndented(document));
    }

    /** A file of that name may be another gateway's, and cannot be had again. */
    private static void put(Path file, String text) {
        try {
            OldFiles.setAside(file);
        } catch (IOException e) {
            throw PrivateFiles.unwritable(file, e);
        }
        PrivateFiles.writeSecret(file, text);
    }

    private static String deviceOf(Object document) {
        return Fields.of(document).parsed("device", Ids::check);
    }
}
