package org.ubipri.prisec.keys.spi.custody;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.RequestHeader;

class ReportIntakeTest {
    private final MemoryStore memory = new MemoryStore();
    private Runnable afterRead = () -> {};
    private final KeyService service = new KeyService(new Store() {
        @Override
        public <T> T transact(Function<Transaction, T> work) {
            return memory.transact(work);
        }

        @Override
        public <T> void transact(LockPlan plan, Function<Transaction, T> work, Callback<T> callback) {
            T result = transact(work);
            if (result instanceof Boolean) {
                afterRead.run();
            }
            callback.ended(() -> result);
        }
    });
    private final ReportIntake intake = service.newReportIntake();

    @Test
    void aTopicThatIsGivenDuringAReadIsNotRememberedAsMissing() {
        save(null);
        DeviceSecrets node =
                service.administer("test", site -> site.credentials().issue("node"));
        byte[] report = node.linkCipher().sealRequest(new RequestHeader(node.number(), 1, 1), new byte[] {5, 42});

        afterRead = () -> save("home/node");
        assertThat(isReport(report)).isFalse();

        assertThat(intake.mayBeReport(report)).isTrue();
        assertThat(isReport(report)).isTrue();
    }

    private boolean isReport(byte[] frame) {
        return Callback.<Boolean>start(callback -> intake.isReport(frame, callback))
                .get();
    }

    private void save(String reportTopic) {
        service.administer(
                "test",
                site -> site.putDevice(new Device("node", DeviceProfile.builtIn("esp32"), null, null, reportTopic)));
    }
}
