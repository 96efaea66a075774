package org.ubipri.prisec.selection.internal.profile;

import java.util.List;
import java.util.Optional;

/** What detection may ask of the computer that it runs on. Whatever cannot be had is empty. */
interface Machine {
    String property(String name);

    String file(String path);

    List<String> directory(String path);

    /** Runs a program directly, with no shell. */
    String output(String... command);

    /** Whether the JVM found AES instructions, if it says. */
    Optional<Boolean> usesAes();

    Optional<Long> memoryBytes();
}
