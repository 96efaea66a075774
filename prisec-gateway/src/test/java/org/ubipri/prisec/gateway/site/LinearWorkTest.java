package org.ubipri.prisec.gateway.site;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.custody.DelegatedSealing.Clear;
import org.ubipri.prisec.keys.spi.custody.DelegatedSealing.Received;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.MessageType;

/** Counts the lookups and writes that a file causes, and the rows that they return, for one site and one four times as large. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LinearWorkTest {
    private static final int DEVICES = 200;
    private static final int TIMES = 4;

    private Map<String, Long> small;
    private Map<String, Long> large;
    private long work;

    @BeforeAll
    void countAll(@TempDir Path directory) {
        small = count(DEVICES, directory.resolve("small"));
        large = count(TIMES * DEVICES, directory.resolve("large"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"first", "credentials", "unchanged", "changed", "moved", "export", "csv", "pruned csv", "pruned"
            })
    void growsInStepWithTheSite(String step) {
        assertThat(small.get(step)).isGreaterThan(DEVICES / 10);
        assertThat(large.get(step)).isLessThan(small.get(step) * TIMES * 21 / 20);
    }

    private Map<String, Long> count(int devices, Path directory) {
        try (DataDirectory data = DataDirectory.claim(directory);
                Database database = Database.open(data, null, null, new SimpleMeterRegistry())) {
            KeyService service = new KeyService((Store) counting(database));
            Map<String, Long> counts = new HashMap<>();
            BiFunction<String, Function<Site, ?>, ?> step = (name, change) -> {
                work = 0;
                Object result = service.administer("test", change);
                counts.put(name, work);
                return result;
            };
            step.apply("first", applying("site", site(devices, false, 0), false));
            step.apply("credentials", applying("site", site(devices, false, 0), true));
            fetchKeys(service, devices);
            assertThat((Resource) step.apply("unchanged", applying("site", site(devices, false, 0), true)))
                    .containsEntry("changes", List.of());
            // Of ten devices, the blocked and the deleted one lose their keys, and the others' keys lose a reader.
            assertThat((Resource) step.apply("changed", applying("site", site(devices, true, 0), true)))
                    .containsEntry("keysRevoked", devices / 5L)
                    .hasEntrySatisfying(
                            "keysRetired", keys -> assertThat((Long) keys).isGreaterThanOrEqualTo(devices * 4L / 5));
            step.apply("moved", applying("site", site(devices, true, 1), true));
            step.apply("export", SiteDocument::write);
            step.apply("csv", applying("sheet", sheet(devices), true));
            step.apply("pruned csv", applying("sheet", new SiteFile(), false));
            step.apply("pruned", applying("site", new SiteFile(), false));
            return counts;
        }
    }

    /**
     * All write on every channel. Each channel has ten writers, and the first two of them and a hub for readers. Once
     * {@code moved}, each channel has the topics of the next.
     */
    private static SiteFile site(int devices, boolean changed, int moved) {
        StringBuilder levels = new StringBuilder("hub: " + (changed ? "GUEST" : "ADMIN"));
        StringBuilder list = new StringBuilder("hub: {profile: redmi-note-3}");
        StringBuilder channels = new StringBuilder();
        for (int i = 0; i < devices; i++) {
            int place = changed ? i % 10 : 0;
            if (place != 9) {
                levels.append(",\nd%s: %s".formatted(i, place == 8 ? "BLOCKED" : "BASIC"));
                list.append(",\nd%s: {profile: esp32, owner: u%s}".formatted(i, place == 7 ? i : 0));
            }
        }
        for (int i = 0; i < devices / 10; i++) {
            channels.append("""
                    c%s: {environment: plant, topic: 'line/%s/{writer}', kind: events, write: BASIC, read: BASIC,
                      readers: [hub, d%s, d%s], leaseSeconds: %s},
                    """.formatted(i, i + moved, 10 * i, 10 * i + 1, changed && i % 2 == 0 ? 30 : 60));
        }
        return SiteDocument.read(
                Documents.parse("{environments: {plant: {type: PRIVATE, devices: {%s}}}, devices: {%s}, channels: {%s}}"
                        .formatted(levels, list, channels)));
    }

    private static SiteFile sheet(int devices) {
        return DeviceCsv.read(IntStream.range(0, devices)
                .mapToObj(i -> "row" + i + ",esp32,plant,BASIC\n")
                .collect(Collectors.joining("", "id,profile,environment,level\n", "")));
    }

    private static void fetchKeys(KeyService service, int devices) {
        for (int i = 0; i < devices; i++) {
            String topic = "line/" + i / 10 + "/d" + i;
            byte[] envelope = service.sealing()
                    .seal("test", "d" + i, List.of(new Clear(topic, new byte[1], MessageType.LIVE)))
                    .get(0)
                    .get()
                    .envelope();
            service.sealing()
                    .open("test", "hub", List.of(new Received(topic, envelope)))
                    .get(0)
                    .get();
        }
        service.administer("test", site -> {
            Store.Transaction records = site.records();
            site.channels()
                    .forEach(channel -> records.readersOf(channel.id())
                            .forEach(reader -> records.putReadership(records.readership(channel.id(), reader)
                                    .orElseThrow()
                                    .listeningFrom(site.now()))));
            return true;
        });
    }

    private static Function<Site, Resource> applying(String name, SiteFile file, boolean credentials) {
        Optional<SiteFileId> id = Optional.of(new SiteFileId(name, null));
        return site -> {
            MissingEntries missing = new MissingEntries(site, file, id, MissingEntries.Choice.PRUNE);
            return SiteUpdate.apply(site, file, missing, credentials, false);
        };
    }

    /** Wraps a store, its transactions and the records that those lead to. */
    private Object counting(Object target) {
        Class<?>[] interfaces = ClassUtils.getAllInterfaces(target);
        return Proxy.newProxyInstance(getClass().getClassLoader(), interfaces, (proxy, method, arguments) -> {
            Object[] passed = arguments == null
                    ? null
                    : Stream.of(arguments).map(this::countingWithin).toArray();
            Object result = ReflectionUtils.invokeMethod(method, target, passed);
            work += 1 + (result instanceof Collection<?> rows ? rows.size() : 0);
            return method.getReturnType().getSimpleName().endsWith("Records") ? counting(result) : result;
        });
    }

    @SuppressWarnings("unchecked")
    private Object countingWithin(Object argument) {
        return argument instanceof Function<?, ?> transaction
                ? ((Function<Object, ?>) transaction).compose(this::counting)
                : argument;
    }
}
