package org.ubipri.prisec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;
import org.ubipri.prisec.gateway.testing.Python;

/** Makes the Python client's own checks part of the build. They start the packaged gateway. */
class PythonClientIT {
    @Test
    void passesItsChecks() throws Exception {
        try {
            // The first came with Python 3.11, and Debian packages the second apart.
            Python.require("tomllib, ensurepip");
        } catch (TestAbortedException e) {
            System.out.println(
                    "The Python client's tests are skipped, because they need Python 3.11 or later with venv");
            throw e;
        }
        ProcessBuilder check = new ProcessBuilder("sh", "../prisec-python/check").redirectErrorStream(true);
        check.environment().put("PYTHON", Python.INTERPRETER);
        check.environment().put("JAVA_HOME", System.getProperty("java.home"));
        check.environment().put("PRISEC_TEST_VECTORS", System.getProperty("test.vectors", ""));

        Process process = check.start();
        System.out.print(new String(process.getInputStream().readAllBytes(), UTF_8));

        assertThat(process.waitFor()).as("the status of prisec-python/check").isZero();
    }
}
