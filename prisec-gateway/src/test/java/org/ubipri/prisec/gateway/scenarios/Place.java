package org.ubipri.prisec.gateway.scenarios;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.coap.CoapOptions;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** An environment of one test's own on a shared gateway, with a channel of each kind that guests may use. */
final class Place implements AutoCloseable {
    private static final AtomicInteger PLACES = new AtomicInteger();

    enum Wire {
        MQTT,
        COAP
    }

    final String id = "place" + PLACES.incrementAndGet();
    final String events = id + "/events/a";
    final String state = id + "/state/a";
    final String commands = id + "/commands/a";

    private final TestGateway gateway;
    private final MqttOptions mqtt;
    private final List<Member> members = new ArrayList<>();

    Place(TestGateway gateway, MqttOptions mqtt) {
        this.mqtt = mqtt;
        this.gateway = gateway;
        gateway.put("environments/" + id, "{'type': 'PRIVATE'}");
        for (String kind : List.of("events", "state", "commands")) {
            gateway.openChannel(id + "-" + kind, id, id + "/" + kind + "/#", kind);
        }
    }

    Member enter(Wire wire) {
        return enter(wire, Member.PATIENCE);
    }

    Member enter(Wire wire, Duration timeout) {
        String credentials = gateway.enrol(id + "-" + members.size(), "redmi-note-3", id, "GUEST");
        return connect(Credentials.parse(credentials), wire, timeout);
    }

    Member enterAs(String device) {
        return connect(
                Credentials.parse(gateway.enrol(device, "redmi-note-3", id, "GUEST")), Wire.MQTT, Member.PATIENCE);
    }

    Member reader(Wire wire) {
        return enter(wire).listening(id + "/events/#");
    }

    Member restart(Member member, Wire wire) {
        member.client.close();
        return connect(member.credentials, wire, Member.PATIENCE);
    }

    void setLevel(Member member, String level) {
        gateway.setLevel(id, member.id, level);
    }

    @Override
    public void close() {
        members.forEach(member -> member.client.close());
    }

    private Member connect(Credentials credentials, Wire wire, Duration timeout) {
        Member member = new Member(
                credentials,
                options -> wire == Wire.MQTT
                        ? PrisecMqtt.connect(
                                gateway.mqttUrl(), credentials, mqtt.withClient(options.withTimeout(timeout)))
                        : PrisecCoap.connect(
                                gateway.coapUrl(),
                                credentials,
                                CoapOptions.defaults().withClient(options.withTimeout(timeout))));
        members.add(member);
        return member;
    }
}
