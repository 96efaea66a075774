package org.ubipri.prisec.spi.crypto;

/**
 * Loads the classes that only a JDK can run. Android gets the portable ones, which {@code -Dprisec.portable=true} forces.
 *
 * <p>The jar keeps the classes named {@code Jdk*} under {@code META-INF/versions}, where Android's build tools do not look:
 * they refuse method handles below API level 26. So they may be named only by reflection.
 */
final class FastPath {
    private FastPath() {}

    static <T> T load(String name, Class<T> type, T portable) {
        try {
            if (Boolean.getBoolean("prisec.portable")) {
                return portable;
            }
            return Class.forName("org.ubipri.prisec.spi.crypto." + name)
                    .asSubclass(type)
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException | LinkageError | SecurityException e) {
            return portable;
        }
    }
}
