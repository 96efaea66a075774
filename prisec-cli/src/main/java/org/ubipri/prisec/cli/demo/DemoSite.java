package org.ubipri.prisec.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.cli.rest.RemoteGateway;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** A gateway in a temporary directory with the demo's site applied, and a subscription to all that its broker carries. */
final class DemoSite implements AutoCloseable {
    final Path directory;
    final Gateway gateway;
    final RemoteGateway rest;

    private final Map<String, Credentials> credentials = new HashMap<>();
    private final Map<String, DemoDevice> devices = new ConcurrentHashMap<>();
    private final BlockingQueue<byte[]> envelopes = new LinkedBlockingQueue<>();
    private final Broker.Subscription everyTopic;
    private byte[] lastEnvelope = {};

    DemoSite() throws IOException {
        directory = Files.createTempDirectory("prisec-demo");
        gateway = Gateway.start(Map.of(
                "prisec.data", directory.resolve("data").toString(),
                "prisec.http-port", "0",
                "prisec.coap-port", "0",
                "prisec.mqtt-port", "0"));
        rest = new RemoteGateway(gateway.httpUrl(), gateway.adminToken(), Tls.PLATFORM);
        Fields applied = Fields.of(rest.post("site?credentials=true", Text.resource(DemoSite.class, "site.yaml")));
        for (Object issued : applied.value("credentials", list -> (List<?>) list)) {
            Credentials device = Credentials.parse(Json.write(issued));
            credentials.put(device.device(), device);
            Files.writeString(directory.resolve(device.device() + ".json"), Json.write(issued));
        }
        everyTopic = gateway.broker().subscribe(TopicFilter.parse("#"), (topic, payload) -> {
            if (!LinkTopics.ALL.matches(topic)) {
                envelopes.add(payload);
            }
        });
    }

    DemoDevice overMqtt(String device) {
        return connect(device, gateway.mqttUrl());
    }

    DemoDevice overCoap(String device) {
        return connect(device, gateway.coapUrl());
    }

    Fields access(DemoDevice device, String topic) {
        return Fields.of(rest.get("devices/" + device.id + "/access?topic=" + URLEncoder.encode(topic, UTF_8)));
    }

    /** The gateway's reasons for a writer that has just published, which must lead to the suite that its message came in. */
    String whyChosen(DemoDevice writer, String topic, Suite used) {
        Fields access = access(writer, topic);
        DemoChecks.require(access.parsed("suite", Suite::parse) == used, writer.id + " did not get the selected suite");
        // The sentences before these are about its rights.
        String why = access.text("why");
        return why.substring(why.indexOf(access.text("level") + " in a "));
    }

    /** For a writer that has just published, and whose key is therefore the channel's only active one. */
    String whyProven(DemoDevice writer, Fields access) {
        Fields proof = Fields.of(rest.get("channels/" + access.text("channel") + "/proofs"))
                .objects("proofs", each -> each)
                .get(0);
        DemoChecks.require(proof.text("writer").equals(writer.id), "the channel's proof is not that of " + writer.id);
        return proof.text("why");
    }

    byte[] nextEnvelope() throws InterruptedException {
        lastEnvelope = DemoDevice.next(envelopes, "the broker saw no message");
        return lastEnvelope;
    }

    byte[] lastEnvelope() {
        return lastEnvelope;
    }

    DemoDevice device(String device) {
        return requireNonNull(devices.get(device));
    }

    void dropUnread() {
        devices.values().forEach(DemoDevice::dropUnread);
    }

    void stopWatching() {
        everyTopic.close();
    }

    @Override
    public synchronized void close() {
        devices.values().forEach(DemoDevice::close);
        gateway.close();
        FileSystemUtils.deleteRecursively(directory.toFile());
    }

    private DemoDevice connect(String device, String url) {
        String profile = Fields.of(rest.get("devices/" + device)).text("profile");
        DemoDevice client = new DemoDevice(url, requireNonNull(credentials.get(device)), profile);
        devices.put(device, client);
        return client;
    }
}
