package org.ubipri.prisec.bench.network;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.bench.Deployment;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.spi.LinkSuite;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.suite.Suite;

/**
 * Devices that all write and read one channel. Each has one active key and older, retired ones, which the next device
 * holds. Their secrets follow from their numbers, so the clients need no files.
 */
record SeededSite(int devices, int keysEach) {
    static final String PROFILE_ID = "redmi-note-3";
    static final DeviceProfile PROFILE = DeviceProfile.builtIn(PROFILE_ID);

    private static final Suite LINK_SUITE = LinkSuite.choose(Policy.defaults(), PROFILE);

    static String nameOf(int device) {
        return "d" + device;
    }

    static String topicOf(int device) {
        return "site/" + nameOf(device) + "/reading";
    }

    static DeviceSecrets secretsOf(int device) {
        Random random = new Random(device);
        return new DeviceSecrets(
                nameOf(device), device + 1L, LINK_SUITE, linkKey(random), linkKey(random), "for-" + nameOf(device));
    }

    static Credentials credentialsOf(int device) {
        return Credentials.parse(Json.write(secretsOf(device).exposeAsDocument()));
    }

    /** In a crowd all devices count as listeners from the start, so keys are signed. Otherwise they have tags. */
    boolean isCrowd() {
        return devices > 100;
    }

    /** The last generation is the active one. */
    long keyOf(int device, int generation) {
        return (long) generation * devices + device + 1;
    }

    long activeKeyOf(int device) {
        return keyOf(device, keysEach - 1);
    }

    /** Fills a data directory. With {@code -Dseeds=DIR} it is kept there, and copied for later runs that day. */
    void plantIn(Path data) throws IOException, InterruptedException {
        String seeds = System.getProperty("seeds");
        if (seeds == null) {
            seed(data);
            return;
        }
        Path kept = Path.of(seeds, devices + "x" + keysEach);
        if (!Files.exists(kept)) {
            seed(kept);
        }
        Files.createDirectories(data);
        try (Stream<Path> files = Files.list(kept)) {
            for (Path file : files.toList()) {
                Files.copy(file, data.resolve(file.getFileName()));
            }
        }
    }

    private void seed(Path data) throws IOException, InterruptedException {
        runSeeder("Seeder", data, System.getenv("PRISEC_DATABASE"));
    }

    /** Runs a seeder's class in a process that has the gateway's classes. With no URL it fills H2. */
    void runSeeder(String name, Path data, @Nullable String databaseUrl) throws IOException, InterruptedException {
        long start = System.nanoTime();
        List<String> command = List.of(
                Deployment.jdkProgram("java"),
                "-XX:+UseParallelGC",
                "-Xms1g",
                "-cp",
                "prisec-cli/target/prisec.jar" + File.pathSeparator + System.getProperty("java.class.path"),
                getClass().getPackageName() + "." + name,
                data.toString(),
                Integer.toString(devices),
                Integer.toString(keysEach));
        ProcessBuilder seeder =
                new ProcessBuilder(command).redirectOutput(Redirect.DISCARD).redirectError(Redirect.INHERIT);
        seeder.environment().compute("PRISEC_DATABASE", (variable, inherited) -> databaseUrl);
        if (seeder.start().waitFor() != 0) {
            throw new IllegalStateException("seeding " + data + " failed");
        }
        System.err.println(this + " took " + (System.nanoTime() - start) / 1_000_000_000 + " s to seed"
                + (databaseUrl == null
                        ? ", and fills "
                                + (data.resolve("prisec.mv.db").toFile().length() >> 20) + " MiB of H2's file"
                        : ""));
    }

    private static KeyMaterial linkKey(Random random) {
        byte[] bytes = new byte[LINK_SUITE.keyBits() / 8];
        random.nextBytes(bytes);
        return KeyMaterial.copyOf(bytes);
    }
}
