package org.ubipri.prisec.robolectric;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import android.os.Build;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.crypto.Cipher;
import javax.net.ssl.SSLContext;
import org.junit.Before;
import org.junit.Test;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/**
 * Robolectric knows only JUnit 4, so this one test launches the libraries' Jupiter tests inside its class loader. The
 * property {@code classes} names a file that lists them, and {@code least} says how many tests must pass.
 */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = Config.ALL_SDKS)
public class LibraryTests {
    private static final int STACK_FRAMES = 12;

    /** The libraries fall back silently, so the tests would pass on the JDK's paths too. */
    @Before
    public void takeAndroidsPaths() throws Exception {
        System.setProperty("java.vm.name", "Dalvik");
        assertEquals(
                "Conscrypt",
                Cipher.getInstance("AES/GCM/NoPadding").getProvider().getName());
        assertEquals("Conscrypt", SSLContext.getInstance("TLS").getProvider().getName());
        assertThrows(ClassNotFoundException.class, () -> Class.forName("org.ubipri.prisec.spi.crypto.JdkPlatform"));
    }

    @Test
    public void pass() throws Exception {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .filters(TagFilter.excludeTags("slow"))
                .configurationParameter("junit.jupiter.execution.timeout.default", "3m");
        for (String name : Files.readAllLines(Path.of(System.getProperty("classes")))) {
            request.selectors(selectClass(Class.forName(name, false, Build.class.getClassLoader())));
        }
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), listener);

        TestExecutionSummary summary = listener.getSummary();
        summary.printFailuresTo(new PrintWriter(System.out, true, UTF_8), STACK_FRAMES);
        long passed = summary.getTestsSucceededCount();
        System.out.printf(
                "API%d: %d passed, %d failed, %d skipped%n",
                Build.VERSION.SDK_INT,
                passed,
                summary.getTotalFailureCount(),
                summary.getTestsSkippedCount() + summary.getTestsAbortedCount() + summary.getContainersSkippedCount());
        assertEquals("failures", 0, summary.getTotalFailureCount());
        assertTrue("too few tests ran", passed >= Long.parseLong(System.getProperty("least")));
    }
}
