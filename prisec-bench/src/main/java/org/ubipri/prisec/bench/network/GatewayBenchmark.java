package org.ubipri.prisec.bench.network;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.bench.Deployment;
import org.ubipri.prisec.bench.network.CoapClients.Post;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;

/** WRITE, RENEW and the bridge to Mosquitto, over CoAP and against a bare Californium echo. */
final class GatewayBenchmark {
    private static final int CLIENTS = 64;
    private static final byte[] PAYLOAD = new byte[LinkRequester.PAYLOAD_BYTES];
    private static final Post ECHO = new Post(List.of("echo"), PAYLOAD, body -> {
        if (!Arrays.equals(body, PAYLOAD)) {
            throw new IllegalStateException("the echo differs");
        }
    });

    /** A device that renews and publishes under the key that it was last given. */
    private static final class Device {
        private final LinkRequester requester;
        private final String topic;
        private final List<String> path;
        private LinkReply.@Nullable Grant grant;
        private @Nullable MessageCipher cipher;
        private long counter;

        Device(int index) {
            requester = new LinkRequester(index);
            topic = SeededSite.topicOf(index);
            path = List.of(("ps/" + topic).split("/", -1));
        }

        Post write() {
            return requester.write(granted -> {
                grant = granted;
                cipher = null;
            });
        }

        Post renew() {
            return requester.renew(requireNonNull(grant).keyId());
        }

        Post publish() {
            if (cipher == null) {
                cipher = requireNonNull(grant).cipher();
            }
            return new Post(
                    path,
                    cipher.seal(MessageType.LIVE, counter++, 0, topic, MessageCipher.NO_BINDING, PAYLOAD),
                    body -> {});
        }
    }

    private GatewayBenchmark() {}

    static void run(Schedule schedule, ResultsTable table) throws Exception {
        try (Deployment deployment = new Deployment();
                EchoServer server = EchoServer.start()) {
            new SeededSite(CLIENTS, 1).plantIn(deployment.data());
            deployment.start("-Dprisec.limits.writes-per-second=100000");
            CoapClients clients = new CoapClients(deployment.coapAddress(), CLIENTS);
            List<Device> devices =
                    IntStream.range(0, CLIENTS).mapToObj(Device::new).toList();
            BiFunction<String, Function<Device, Post>, Competitor> competitor = (name, post) ->
                    new Competitor(name, deployment.gateway(), clients.posting(i -> post.apply(devices.get(i))));

            Competitor write = competitor.apply("WRITE", Device::write);
            Competitor fresh = competitor.apply("WRITE in FRESH", device -> device.requester.writeInFresh());
            Competitor renew = competitor.apply("RENEW", Device::renew);
            Competitor bridge = competitor.apply("bridge", Device::publish);
            Competitor echo = new Competitor(
                    "echo", server.process().toHandle(), new CoapClients(server.address(), CLIENTS).posting(i -> ECHO));
            schedule.withLongerWarmup().run(List.of(write, renew, echo, bridge));
            // Last, since these keys are never opened, and would retire those that the others use.
            Competitor laterEcho = echo.again();
            schedule.run(List.of(fresh, laterEcho));

            table.rateOfAtLeast("WRITE, 64 clients", write, "Californium echo", echo, 2000);
            table.rateOfAtLeast("WRITE in FRESH, 64 clients", fresh, "Californium echo", laterEcho, 2000);
            table.rateOfAtLeast("RENEW, 64 clients", renew, "Californium echo", echo, 5000);
            table.rateAgainst("CoAP to MQTT, 64 clients", bridge, "Californium echo", echo, 0.5);
        }
    }
}
