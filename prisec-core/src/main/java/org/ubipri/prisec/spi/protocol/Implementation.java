package org.ubipri.prisec.spi.protocol;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.ubipri.prisec.spi.crypto.Ciphers;
import org.ubipri.prisec.spi.text.Names;

/** The code that runs a client's ciphers, which decides what each suite costs. Its ordinal is its byte on the wire. */
public enum Implementation {
    UNKNOWN,
    C,
    /** Off the fast path. */
    JAVA,
    JAVA_FAST,
    ANDROID,
    PYTHON;

    public static Implementation ofThisProcess() {
        if ("Dalvik".equals(System.getProperty("java.vm.name"))) {
            return ANDROID;
        }
        return Ciphers.isOnFastPath() ? JAVA_FAST : JAVA;
    }

    /** A later client may report one that this version does not know. */
    public static Implementation ofByte(int value) {
        return value < values().length ? values()[value] : UNKNOWN;
    }

    public static Implementation parse(String name) {
        return Names.find("implementation", name, List.of(C, JAVA, JAVA_FAST, ANDROID, PYTHON), Map.of());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
