package org.ubipri.prisec.spi.crypto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The fall-back is silent, so without this a broken fast path would pass every other test. */
@Tag("ciphers")
class PlatformTest {
    @Test
    void takesThePathThatThisJvmAllows() throws IOException {
        boolean portable = Boolean.getBoolean("prisec.portable");
        boolean open = Object.class
                .getModule()
                .isOpen("com.sun.crypto.provider", getClass().getModule());
        boolean fast = open && !portable;
        if (fast && System.getenv("CI") == null) {
            HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            assumeTrue(options.getVMOption("UseAES").getValue().equals("true"), "no AES instructions");
            assumeTrue(Runtime.version().feature() <= 25, "a later JDK may have moved its AES");
        }

        assertThat(WordAccess.CURRENT instanceof JdkWordAccess).isEqualTo(!portable);
        assertThat(Platform.CURRENT instanceof JdkPlatform).isEqualTo(!portable);
        assertThat(Platform.CURRENT.ghash(new byte[16]) instanceof PortableGhash)
                .isEqualTo(!fast);
        assertThat(Ciphers.isOnFastPath()).isEqualTo(fast);
        assertThat(Platform.CURRENT.chaCha20Poly1305(new byte[32]).getClass() != ChaCha20Poly1305.class)
                .isEqualTo(fast && Runtime.version().feature() >= 25 && hasWideMultiplication());
    }

    private static boolean hasWideMultiplication() throws IOException {
        Path processor = Path.of("/proc/cpuinfo");
        return Files.exists(processor) && Files.readString(processor).contains("avx512ifma");
    }
}
