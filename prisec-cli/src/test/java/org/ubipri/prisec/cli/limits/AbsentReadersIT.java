package org.ubipri.prisec.cli.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.RawMqtt;

/** Backlogs that together are larger than the heap. */
@Tag("slow")
class AbsentReadersIT extends OnSmallHeap {
    private static final int READERS = 120;
    private static final int MESSAGES_EACH = 40;

    /** They are all one device's, and more than its usual quota. */
    @Override
    List<String> options() {
        return List.of("--set", "prisec.limits.queued-size=1GB");
    }

    @Test
    void theirBacklogsWaitOnDisk() throws Exception {
        Device reader = enrol();
        for (int room = 0; room < READERS; room++) {
            try (RawMqtt leaving = tcp()) {
                leaving.logIn(4, "room" + room, reader.id, reader.password());
                leaving.subscribe("home/" + room + "/#");
            }
        }
        RawMqtt writer = loggedIn(4, enrol());
        byte[] filling = new byte[60_000];
        for (int i = 1; i <= MESSAGES_EACH; i++) {
            byte[] number = {0, (byte) i};
            for (int room = 0; room < READERS; room++) {
                writer.send(RawMqtt.packet(
                        RawMqtt.PUBLISH | 2, RawMqtt.string("home/" + room + "/a"), number, number, filling));
            }
            for (int room = 0; room < READERS; room++) {
                assertThat(writer.next()).isEqualTo(number);
            }
        }

        RawMqtt back = tcp();
        back.logIn(4, "room0", reader.id, reader.password());
        back.takeNumbered("home/0/a", MESSAGES_EACH);
    }
}
