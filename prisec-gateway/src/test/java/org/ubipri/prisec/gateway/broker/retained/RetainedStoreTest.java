package org.ubipri.prisec.gateway.broker.retained;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.broker.RetainedValue;
import org.ubipri.prisec.spi.topics.TopicFilter;

class RetainedStoreTest {
    private static final byte[] PROPERTIES = {1, 2, 3};

    private final List<IOException> failures = new CopyOnWriteArrayList<>();

    @TempDir
    private Path directory;

    private RetainedStore store;

    @BeforeEach
    void open() throws IOException {
        store = new RetainedStore(directory, failures::add);
        store.open();
    }

    @AfterEach
    void close() throws IOException {
        store.close();
        assertThat(failures).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void agreesWithAMapThroughRestartsAndCompactions(long seed) throws IOException {
        Random random = new Random(seed);
        Map<String, String> expected = new TreeMap<>();
        for (int step = 1; step <= 3000; step++) {
            // The low numbers change often, and the high ones have to be carried from segment to segment.
            String topic = "home/küche/" + random.nextInt(1 + random.nextInt(300));
            byte[] payload =
                    new byte[random.nextInt(4) == 0 ? 0 : 1 + random.nextInt(step % 500 == 0 ? 3 << 20 : 30_000)];
            random.nextBytes(payload);
            put(topic, "writer-" + random.nextInt(3), new String(payload, ISO_8859_1));
            expected.compute(topic, (same, before) -> payload.length == 0 ? null : new String(payload, ISO_8859_1));
            if (random.nextInt(400) == 0) {
                reopen();
                assertThat(contents().equals(expected))
                        .as("after step %d", step)
                        .isTrue();
            }
        }
        long live = store.usage().bytes();
        await().atMost(Duration.ofMinutes(1)).until(() -> bytesOnDisk() < 2 * live + 2 * RetainedLog.SEGMENT_BYTES);
        reopen();

        assertThat(contents().equals(expected)).isTrue();
        assertThat(store.usage().values()).isEqualTo(expected.size());
        assertThat(store.writers().stream()
                        .mapToLong(writer -> store.usageOf(writer).bytes())
                        .sum())
                .isEqualTo(live);
    }

    @Test
    void keepsWhatCameBeforeARecordThatIsCutOffAnywhere() throws IOException {
        Path file = files().get(0);
        int synced;
        byte[] whole;
        // The checksum covers the time. If it ended in a zero, the zeros below would make the record whole again.
        do {
            put("a", "lock", "old");
            synced = (int) bytesOnDisk();
            put("a", "lock", "new");
            whole = Files.readAllBytes(file);
        } while (whole[whole.length - 1] == 0);
        store.close();
        for (int length = synced; length < whole.length; length++) {
            // A file system may also have made the file longer, and written nothing to it.
            for (int zeros : new int[] {0, 4096}) {
                Files.write(file, Arrays.copyOf(Arrays.copyOf(whole, length), length + zeros));
                open();
                put("b", "lock", "later");
                reopen();
                assertThat(contents()).isEqualTo(Map.of("a", "old", "b", "later"));
                store.close();
            }
        }
    }

    @Test
    void leavesOutOnlyTheValueThatIsDamagedAnywhere() throws IOException {
        put("a", "lock", "first");
        int start = (int) bytesOnDisk();
        put("b", "lock", "second");
        int end = (int) bytesOnDisk();
        put("c", "lock", "third");
        store.close();
        Path file = files().get(0);
        byte[] whole = Files.readAllBytes(file);
        for (int damaged = start; damaged < end; damaged++) {
            byte[] bytes = whole.clone();
            bytes[damaged] ^= 0x10;
            Files.write(file, bytes);
            open();
            put("d", "lock", "later");
            reopen();
            assertThat(contents()).isEqualTo(Map.of("a", "first", "c", "third", "d", "later"));
            store.close();
        }
    }

    @Test
    void takesNoPayloadForARecord(@TempDir Path elsewhere) throws IOException {
        try (RetainedStore other = new RetainedStore(elsewhere, failures::add)) {
            other.open();
            other.put("forged", "lock", 0, PROPERTIES, 1, new ByteArrayInputStream(new byte[1]));
        }
        put("a", "phone", Files.readString(elsewhere.toFile().listFiles()[0].toPath(), ISO_8859_1) + "and more");
        store.close();
        Path file = files().get(0);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) bytesOnDisk() - 5));
        open();

        assertThat(contents()).isEmpty();
    }

    @Test
    void reportsThatItCannotBeginASegment() throws IOException {
        put("a", "lock", "x".repeat((int) RetainedLog.SEGMENT_BYTES));
        Files.delete(files().get(0));
        Files.delete(directory);

        assertThatThrownBy(() -> put("b", "lock", "later")).isInstanceOf(IOException.class);
        assertThat(failures).hasSize(1);
        failures.clear();
    }

    @Test
    void isUnchangedByAWriteThatFails() throws IOException {
        put("a", "lock", "kept");
        assertThatThrownBy(() -> store.put("a", "lock", 0, PROPERTIES, 9999, new ByteArrayInputStream(new byte[5000])))
                .isInstanceOf(IOException.class);
        put("b", "lock", "later");
        reopen();

        assertThat(contents()).isEqualTo(Map.of("a", "kept", "b", "later"));
    }

    @Test
    void doesNothingWithAValueThatHasBeenReplaced() throws IOException {
        put("a", "lock", "old");
        RetainedValue old = store.get("a").orElseThrow();
        put("a", "phone", "new");

        assertThat(store.remove(old)).isFalse();
        assertThat(store.payload("a", old.version(), 10)).isNull();
        assertThat(store.properties(old)).isNull();
        assertThat(store.writers()).containsExactly("phone");
        assertThat(contents()).isEqualTo(Map.of("a", "new"));
    }

    @ParameterizedTest
    @CsvSource({
        "a/#,'',a a/ a/b a/b/c",
        "a/+,'',a/ a/b",
        "a/#,a/,a/b a/b/c",
        "+/b,'',/b a!/b a/b ab/b",
        "/#,'',/b",
        "a,'',a",
        "#,a/b/c,ab/b"
    })
    void findsTheTopicsUnderAFilter(String filter, String after, String topics) throws IOException {
        for (String topic : List.of("/b", "a", "a!/b", "a/", "a/b", "a/b/c", "ab/b")) {
            put(topic, "lock", "1");
        }
        assertThat(store.under(TopicFilter.parse(filter), after).map(RetainedValue::topic))
                .containsExactly(topics.split(" "));
    }

    private void put(String topic, String writer, String payload) throws IOException {
        store.put(
                topic, writer, 0, PROPERTIES, payload.length(), new ByteArrayInputStream(payload.getBytes(ISO_8859_1)));
    }

    private void reopen() throws IOException {
        store.close();
        open();
    }

    private Map<String, String> contents() throws IOException {
        Map<String, String> contents = new TreeMap<>();
        for (RetainedValue value : store.under(TopicFilter.parse("#"), "").toList()) {
            assertThat(store.properties(value)).isEqualTo(PROPERTIES);
            ByteBuffer payload = store.payload(value.topic(), value.version(), Integer.MAX_VALUE);
            contents.put(value.topic(), ISO_8859_1.decode(payload).toString());
        }
        return contents;
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.sorted().toList();
        }
    }

    private long bytesOnDisk() throws IOException {
        return files().stream().mapToLong(file -> file.toFile().length()).sum();
    }
}
