package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.ADMIN;
import static org.ubipri.prisec.access.AccessLevel.BLOCKED;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;

class ReplayedRequestsTest {
    private final Simulation home = new Simulation();

    @Test
    void anEarlierRunsRequestsRetireNoCommandKey() {
        home.channel("door", "door/{reader}", "commands", "");
        Peer phone = home.enter("phone", ADMIN);
        Peer lock = home.enter("lock", ADMIN).listening("door/lock");
        phone.send("door/lock", "one");
        List<byte[]> recorded = List.copyOf(home.requests);
        home.restart(lock).listening("door/lock");
        phone.send("door/lock", "two");

        assertThat(eventsOfReplaying(recorded)).isEmpty();
    }

    @Test
    void anOldBatteryLevelChangesNoKey() {
        home.channel(
                "all", "all/#", "events", "'leaseSeconds': 10, 'suites': ['SPECK128-256-GCM', 'CHACHA20-POLY1305']");
        Peer writer = home.enter("writer", ADMIN, "{'profile': {'base': 'armv8-no-aes', 'onBattery': false}}");
        writer.declares = Declaration.NONE;
        writer.battery = 90;
        writer.send("all/x", "x".repeat(10 << 20));
        for (int percent : new int[] {90, 90, 80, 80}) {
            writer.battery = percent;
            home.pass(11_000);
            writer.send("all/x", "reading");
        }
        List<byte[]> recorded = List.copyOf(home.requests);
        writer = home.restart(writer);
        writer.declares = Declaration.NONE;
        writer.battery = 10;
        writer.send("all/x", "x".repeat(10 << 20));
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("SELECTION_CHANGED");

        assertThat(eventsOfReplaying(recorded)).isEmpty();
    }

    @Test
    void aRefusedWriteCreatesNoKeyOnceItWouldBeAllowed() {
        home.channel("all", "all/#", "events", "");
        assertThat(home.enter("writer", BLOCKED).send("all/x", "no")).isEqualTo(Reason.DENIED);
        List<byte[]> recorded = List.copyOf(home.requests);
        home.level("writer", ADMIN);

        assertThat(eventsOfReplaying(recorded)).isEmpty();
    }

    @Test
    void noRunIsForgottenAndADeviceCannotStartThemAtAnyRate() {
        home.channel("all", "all/#", "events", "");
        home.enter("reader", ADMIN);
        int answered = 0;
        for (long run = 0; run < 2100; run++) {
            answered += home.service.answer(listen(run, 0)).isPresent() ? 1 : 0;
        }
        assertThat(answered).isEqualTo(2000);

        assertThat(home.service.answer(listen(0, 0))).isEmpty();
        assertThat(home.service.register(listen(0, 0))).isEmpty();
        assertThat(home.service.answer(listen(0, 1))).isPresent();
        home.pass(1000);
        assertThat(home.service.answer(listen(2099, 0))).isPresent();
    }

    @Test
    void aRequestThatThousandsHaveOvertakenIsStillAnswered() {
        home.enter("reader", ADMIN);

        assertThat(home.service.answer(listen(1, 5000))).isPresent();
        assertThat(home.service.answer(listen(1, 1000))).isPresent();
        assertThat(home.service.answer(listen(1, 1000))).isEmpty();
    }

    private byte[] listen(long run, long sequence) {
        DeviceSecrets reader = home.secrets.get("reader");
        return reader.linkCipher()
                .sealRequest(
                        new RequestHeader(reader.number(), run, sequence),
                        new LinkRequest.Listen("#", Abilities.TAGS).encode());
    }

    private List<Event> eventsOfReplaying(List<byte[]> requests) {
        home.restartGateway();
        home.events.clear();
        requests.forEach(home::up);
        home.settle();
        return home.events;
    }
}
