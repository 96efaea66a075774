package org.ubipri.prisec.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import org.ubipri.prisec.gateway.testing.RawMqtt;
import org.ubipri.prisec.spi.text.Fields;

/** The device {@code lock}, which may write and read {@code home/#} on the embedded broker. */
final class RawDevice {
    private final Victim gateway;
    private final String password;

    RawDevice(Victim gateway) {
        this.gateway = gateway;
        gateway.openChannel("all", "home", "home/#", "state");
        this.password = Fields.parse(gateway.enrol("lock", "x86-64-server", "home", "GUEST"))
                .text("mqttPassword");
    }

    /** On MQTT 3.1.1, to a clean session if it has no name. */
    RawMqtt logIn(String session) throws IOException {
        RawMqtt client = new RawMqtt(URI.create(gateway.mqttUrl()).getPort());
        assertThat(client.logIn(4, session, "lock", password)[1]).isZero();
        return client;
    }
}
