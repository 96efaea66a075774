package org.ubipri.prisec.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.testing.Mosquitto;

/**
 * {@code -Dtest.messages} through restarts, changing keys and a bad network, half on each broker. The gateway restarts
 * only in the first part of a run, so that the rest can show whether one process grows.
 */
class SoakIT {
    private static final int MESSAGES = Integer.getInteger("test.messages", 24_000) / 2;
    private static final int RESTARTS = Math.max(1, MESSAGES / 50_000);
    private static final int COAP_PAIRS = Math.min(100, Math.max(8, MESSAGES / 5000));
    private static final double ALLOWED_GROWTH_MIB = 8;

    private final Random random = new Random(Victim.SEED);
    private final Map<String, Integer> faults = new TreeMap<>();

    @TempDir
    Path home;

    @Test
    void onTheEmbeddedBroker() throws Exception {
        try (Victim gateway = new Victim(home)) {
            soak("the embedded broker", gateway, false, () -> {});
        }
    }

    @Test
    void onMosquitto() throws Exception {
        try (Mosquitto broker = Mosquitto.start();
                Victim gateway = new Victim(home, "--broker", broker.url())) {
            soak("Mosquitto", gateway, true, () -> {
                broker.restart();
                faults.merge("broker restarts", 1, Integer::sum);
            });
        }
    }

    private void soak(String name, Victim gateway, boolean outside, Runnable restartBroker) throws Exception {
        int slice = MESSAGES / 5 / RESTARTS;
        try (Traffic traffic = new Traffic(gateway, COAP_PAIRS, outside)) {
            for (int restart = 0; restart < RESTARTS; restart++) {
                intoTheMiddleOf(slice, traffic);
                restartBroker.run();
                intoTheMiddleOf(slice, traffic);
                restart(gateway, restart % 2 == 0);
            }
            traffic.awaitEveryRoute(MESSAGES - 4 * slice * RESTARTS);
            traffic.check();
            Map<String, Heap> early = heaps(gateway);

            for (int restart = 0; restart < RESTARTS; restart++) {
                intoTheMiddleOf(2 * slice, traffic);
                restartBroker.run();
            }
            traffic.awaitAllowed();
            traffic.check();
            Map<String, Heap> late = heaps(gateway);

            System.out.printf("Soak on %s, seed %d: %s%n%s", name, Victim.SEED, faults, traffic);
            assertAll(early.keySet().stream().map(who -> () -> assertFlat(who, early.get(who), late.get(who))));
        }
    }

    /** Returns while these messages are on their way. */
    private void intoTheMiddleOf(int messages, Traffic traffic) {
        traffic.awaitAllowed();
        traffic.allow(messages);
        traffic.awaitAllowedBut(messages * random.nextInt(30, 90) / 100);
    }

    private void restart(Victim gateway, boolean kill) throws IOException {
        if (kill) {
            gateway.kill();
        } else {
            gateway.stop();
        }
        gateway.start();
        faults.merge(kill ? "gateway kills" : "gateway stops", 1, Integer::sum);
    }

    /** The clients are in this JVM. */
    private static Map<String, Heap> heaps(Victim gateway) {
        return new TreeMap<>(Map.of(
                "gateway",
                Heap.of(gateway.pid()),
                "clients",
                Heap.of(ProcessHandle.current().pid())));
    }

    private static void assertFlat(String who, Heap early, Heap late) {
        System.out.printf("  live heap of the %s: %.1f MiB, then %.1f%n", who, early.mebibytes(), late.mebibytes());
        assertThat(late.mebibytes() - early.mebibytes())
                .as("MiB that the %s grew, most in %s", who, late.growthSince(early))
                .isLessThan(ALLOWED_GROWTH_MIB);
    }
}
