package org.ubipri.prisec.gateway.storage.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import javax.crypto.Mac;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.spi.ModuleApi;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;

/** A file that {@link BackupWriter} wrote. Nothing in it is to be trusted before {@link #verify}. */
@ModuleApi
public record BackupFile(
        Path path, long schema, Instant takenAt, byte[] masterKeyCheck, boolean masterKeyInData, long devices) {
    static final int FORMAT = 1;

    private static final String FIRST_WORDS = "{\"prisecBackup\":";
    private static final String LAST_WORDS = "{\"mac\":";

    /** Reads it to its end, and throws {@link InvalidInputException} unless it is a whole backup. */
    public static BackupFile open(Path path) {
        StringBuilder first = new StringBuilder();
        AtomicBoolean inDevices = new AtomicBoolean();
        AtomicLong devices = new AtomicLong();
        forEachLine(path, line -> {
            first.append(first.isEmpty() ? line : "");
            if (line.startsWith("{")) {
                inDevices.set(line.contains("\"table\":\"devices\""));
            } else if (inDevices.get()) {
                devices.incrementAndGet();
            }
        });
        Fields head = Fields.parse(first.toString());
        if (head.number("prisecBackup", 1, Integer.MAX_VALUE) > FORMAT) {
            throw fault(path, "a later release made this backup; restore it with that one");
        }
        return new BackupFile(
                path,
                head.number("schema", 1, Integer.MAX_VALUE),
                Instant.ofEpochMilli(head.number("takenAt", 0, Long.MAX_VALUE)),
                HexFormat.of().parseHex(head.text("masterKeyCheck")),
                head.flag("masterKeyInData"),
                devices.get());
    }

    /** Whether the file is empty or starts as a backup does, whole or not. */
    public static boolean mayBeOne(Path path) {
        if (!Files.isRegularFile(path)) {
            return false;
        }
        try (InputStream file = Files.newInputStream(path)) {
            if (Files.size(path) > 0) {
                unzipped(path, file).close();
            }
            return true;
        } catch (IOException | InvalidInputException e) {
            return false;
        }
    }

    public void verify(MasterKey key) {
        Mac mac = key.backupMac();
        String last = forEachLine(path, line -> mac.update((line + "\n").getBytes(UTF_8)));
        if (!last.equals(Json.write(Map.of("mac", HexFormat.of().formatHex(mac.doFinal()))))) {
            throw fault(path, "it has been changed since it was taken; use another copy");
        }
    }

    /** Gives each table's heading, and then its rows. */
    void forEachEntry(Consumer<Object> reader) {
        forEachLine(path, line -> {
            if (!line.startsWith(FIRST_WORDS)) {
                reader.accept(requireNonNull(Json.parse(line)));
            }
        });
    }

    /** Gives every line but the last, which it returns. */
    private static String forEachLine(Path path, Consumer<String> reader) {
        try (InputStream file = Files.newInputStream(path);
                BufferedReader lines = new BufferedReader(new InputStreamReader(unzipped(path, file), UTF_8))) {
            String line = FIRST_WORDS + lines.readLine();
            for (String next = lines.readLine(); next != null; next = lines.readLine()) {
                reader.accept(line);
                line = next;
            }
            if (!line.startsWith(LAST_WORDS)) {
                throw new EOFException();
            }
            return line;
        } catch (EOFException | ZipException e) {
            throw fault(path, "it is cut short or damaged; use another copy");
        } catch (IOException e) {
            throw fault(path, "it cannot be read (" + PrivateFiles.describe(e) + ")");
        }
    }

    /** Placed after the first words. */
    private static InputStream unzipped(Path path, InputStream file) throws IOException {
        try {
            InputStream in = new GZIPInputStream(file, 1 << 16);
            if (new String(in.readNBytes(FIRST_WORDS.length()), UTF_8).equals(FIRST_WORDS)) {
                return in;
            }
        } catch (EOFException | ZipException notGzip) {
            // Told below.
        }
        throw fault(path, "this is not a PRISEC backup; give the file that 'prisec backup' wrote, still zipped");
    }

    private static InvalidInputException fault(Path path, String problem) {
        return new InvalidInputException(Text.printable(path.toString()), problem);
    }
}
