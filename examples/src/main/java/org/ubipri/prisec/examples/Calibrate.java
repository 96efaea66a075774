package org.ubipri.prisec.examples;

import java.util.Set;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.Benchmark;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.suite.Suite;

/** Times two suites on this machine, and chooses with the result. Takes no arguments. */
public final class Calibrate {
    private Calibrate() {}

    public static void main(String[] args) throws InterruptedException {
        Calibration calibration = Benchmark.standard()
                .withSuites(Set.of(Suite.AES_256_GCM, Suite.CHACHA20_POLY1305))
                .withSizes(Set.of(1024))
                .run(percent -> System.err.print(percent + "%\r"));
        SelectionRequest request =
                SelectionRequest.of(DeviceProfile.detect(), AccessLevel.ADMIN, EnvironmentType.PRIVATE);
        Selection choice = Selector.standard().select(request.withCalibration(calibration));

        System.out.print(calibration.toCsv());
        System.out.println(choice.why());
    }
}
