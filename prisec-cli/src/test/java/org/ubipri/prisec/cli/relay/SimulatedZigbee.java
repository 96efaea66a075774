package org.ubipri.prisec.cli.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.mqtt.spi.options.Will;
import org.ubipri.prisec.spi.text.Json;

/** Fifty lights, with the topics, retain flags and will of Zigbee2MQTT 2. It speaks plain MQTT 3.1.1. */
final class SimulatedZigbee implements AutoCloseable {
    static final String STATUS = "zigbee2mqtt/bridge/state";
    static final String ONLINE = "{\"state\":\"online\"}";
    static final String OFFLINE = "{\"state\":\"offline\"}";
    static final List<String> NAMES = IntStream.range(0, 50)
            .mapToObj(
                    i -> List.of("0x00158d00018255%02d", "lamp_%d", "Küche Licht %d", "hall/lamp %d", "up/bath/spot%d")
                            .get(i % 5)
                            .formatted(i))
            .toList();

    private static final Pattern COMMAND = Pattern.compile("zigbee2mqtt/(.+?)(/left)?/(get|set)(/.+)?");

    /** The last payload on each of its topics, in the form of {@link NodeRed#seen}. */
    final Map<String, String> published = new ConcurrentHashMap<>();

    /** What it has had from others, as {@code topic=payload}. */
    final List<String> heard = new CopyOnWriteArrayList<>();

    private final Map<String, String> states = new ConcurrentHashMap<>();
    private final Connection mqtt;

    SimulatedZigbee(String url) {
        Endpoint endpoint =
                new Endpoint(BrokerAddress.parse(url), null, Duration.ofMinutes(1), 1000, ConnectOptions.DEFAULT);
        mqtt = Connection.openSession(
                endpoint, endpoint.options().main(), Will.checked(STATUS, OFFLINE.getBytes(UTF_8)), this::receive);
        publish(STATUS, ONLINE, true);
        publish("zigbee2mqtt/bridge/info", "{\"permit_join\":false}", true);
        publish(
                "zigbee2mqtt/bridge/devices",
                Json.write(NAMES.stream().map(SimulatedZigbee::describe).toList()),
                true);
        for (String name : NAMES) {
            states.put(name, "OFF");
            String state = "zigbee2mqtt/" + name;
            publish(discoveryOf(name), Json.write(Map.of("state_topic", state, "command_topic", state + "/set")), true);
            publish(state + "/availability", ONLINE, true);
            publishState(name);
        }
        mqtt.subscribeAndWait("zigbee2mqtt/#");
        mqtt.subscribeAndWait("homeassistant/status");
    }

    /** Zigbee2MQTT always gives a node id. Every tenth has none, as other programs' topics may. */
    static String discoveryOf(String name) {
        int number = NAMES.indexOf(name);
        return (number % 10 == 0 ? "homeassistant/light/light%d/config" : "homeassistant/light/0x%016x/light/config")
                .formatted(number);
    }

    /** A real entry, with the device's capabilities, has a few kilobytes. */
    private static Map<String, String> describe(String name) {
        return Map.of("friendly_name", name, "definition", "x".repeat(3000));
    }

    void publish(String topic, String payload, boolean retained) {
        published.put(topic, payload + (retained ? " retained" : ""));
        mqtt.publish(topic, payload.getBytes(UTF_8), retained, agreed -> {});
    }

    /** A state is retained only for a device that is set up so, which here is every second one. */
    private void publishState(String name) {
        publish("zigbee2mqtt/" + name, Json.write(Map.of("state", states.get(name))), NAMES.indexOf(name) % 2 == 0);
    }

    private void receive(Arrival arrival) {
        arrival.acknowledge().run();
        String topic = arrival.topic();
        String payload = new String(arrival.payload(), UTF_8);
        if (published.containsKey(topic)) {
            return;
        }
        Matcher command = COMMAND.matcher(topic);
        if (topic.startsWith("zigbee2mqtt/bridge/request/")) {
            publish(topic.replace("/request/", "/response/"), "{\"status\":\"ok\"}", false);
        } else if (command.matches()) {
            if (command.group(3).equals("set")) {
                states.put(command.group(1), payload.contains("ON") ? "ON" : "OFF");
            }
            publishState(command.group(1));
        } else if (topic.equals("homeassistant/status") && payload.equals("online")) {
            NAMES.forEach(this::publishState);
        }
        heard.add(topic + "=" + payload);
    }

    @Override
    public void close() {
        mqtt.close();
    }
}
