package org.ubipri.prisec.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Gives Jazzer the tests of classes named *FuzzTest. Each takes a String or a byte[], and a static method of the same
 * name has its seeds. JUnit replays those by itself, so that no agent changes the JVM that the other tests share.
 */
public final class Fuzzer {
    private static final List<Target> TARGETS = new ArrayList<>();

    private static final class Target {
        private final Constructor<?> newTest;
        private final Method test;
        private final Method seeds;
        private long runs;

        Target(Class<?> type, String name) throws NoSuchMethodException {
            newTest = type.getDeclaredConstructor();
            seeds = type.getDeclaredMethod(name);
            test = Stream.of(type.getDeclaredMethods())
                    .filter(method -> method.getName().equals(name) && method.getParameterCount() == 1)
                    .findFirst()
                    .orElseThrow();
            AccessibleObject.setAccessible(new AccessibleObject[] {newTest, test, seeds}, true);
        }
    }

    private Fuzzer() {}

    /** The arguments are the folder that gets the seeds, and then each target as CLASS#METHOD. */
    public static void fuzzerInitialize(String[] arguments) throws ReflectiveOperationException, IOException {
        // Jazzer reads every class on its own class path before it starts, which takes long with the gateway's.
        List<URL> places = new ArrayList<>();
        for (String place : System.getProperty("test.classes").split(File.pathSeparator, -1)) {
            places.add(Path.of(place).toUri().toURL());
        }
        ClassLoader loader = new URLClassLoader(places.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        for (String name : List.of(arguments).subList(1, arguments.length)) {
            String[] parts = name.split("#", -1);
            Target target = new Target(loader.loadClass(parts[0]), parts[1]);
            List<?> seeds = ((Stream<?>) target.seeds.invoke(null)).toList();
            for (int i = 0; i < seeds.size(); i++) {
                byte[] seed = seeds.get(i) instanceof String text ? text.getBytes(UTF_8) : (byte[]) seeds.get(i);
                ByteBuffer input = ByteBuffer.allocate(1 + seed.length)
                        .put((byte) TARGETS.size())
                        .put(seed);
                Files.write(Path.of(arguments[0], parts[1] + "-" + i), input.array());
            }
            TARGETS.add(target);
        }
    }

    /** The first byte chooses the target. */
    public static void fuzzerTestOneInput(byte[] input) throws Throwable {
        if (input.length == 0) {
            return;
        }
        Target target = TARGETS.get((input[0] & 0xff) % TARGETS.size());
        byte[] bytes = Arrays.copyOfRange(input, 1, input.length);
        Object argument = target.test.getParameterTypes()[0] == String.class ? new String(bytes, UTF_8) : bytes;
        target.runs++;
        try {
            target.test.invoke(target.newTest.newInstance(), argument);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    public static void fuzzerTearDown() {
        TARGETS.forEach(target -> System.out.println(target.test.getName() + ": " + target.runs + " inputs"));
    }
}
