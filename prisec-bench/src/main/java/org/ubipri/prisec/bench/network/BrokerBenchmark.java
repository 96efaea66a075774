package org.ubipri.prisec.bench.network;

import java.util.List;
import java.util.concurrent.Semaphore;
import org.eclipse.paho.client.mqttv3.IMqttActionListener;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.ubipri.prisec.bench.Deployment;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.mqtt.PrisecPaho3;

/** Messages at QoS 1 through the embedded broker, against that of another version of the gateway. */
final class BrokerBenchmark {
    private static final int UNACKNOWLEDGED = 256;
    private static final int TOPICS = 100;

    private record Case(String name, boolean persistent, boolean retained) {}

    private static final List<Case> CASES = List.of(
            new Case("to a clean session", false, false),
            new Case("to a persistent session", true, false),
            new Case("retained, to a persistent session", true, true));

    private final Deployment deployment;
    private final Credentials device;
    private int sent;

    private BrokerBenchmark(Deployment deployment, String launcher) throws Exception {
        this.deployment = deployment;
        deployment.startWithEmbeddedBroker(launcher);
        deployment.put("environments/home", "{\"type\": \"PRIVATE\"}");
        deployment.put("devices/hub", "{\"profile\": \"x86-64-server\"}");
        deployment.put("environments/home/devices/hub", "{\"level\": \"GUEST\"}");
        deployment.put("channels/all", """
                {"environment": "home", "topic": "home/#", "kind": "state", "write": "GUEST", "read": "GUEST"}""");
        this.device = Credentials.parse(deployment.call("POST", "devices/hub/credentials", ""));
    }

    /** {@code peer} is the other version's launcher. */
    static void run(Schedule schedule, ResultsTable table, String peer) throws Exception {
        try (Deployment ourGateway = new Deployment();
                Deployment theirGateway = new Deployment()) {
            BrokerBenchmark here = new BrokerBenchmark(ourGateway, "./prisec");
            BrokerBenchmark there = new BrokerBenchmark(theirGateway, peer);
            for (Case each : CASES) {
                Competitor ours = here.competitor(each, "this version");
                Competitor theirs = there.competitor(each, "the peer");
                schedule.withLongerWarmup().run(List.of(ours, theirs));
                table.rateAgainst("Embedded broker, " + each.name(), ours, "the peer", theirs, 0.8);
            }
        }
    }

    /** The publisher waits for its acknowledgements too, since those are what a sync holds back. */
    private Competitor competitor(Case each, String version) throws MqttException {
        String prefix = "home/" + CASES.indexOf(each) + "/";
        Pipeline pipeline = new Pipeline();
        paho(each.persistent())
                .subscribe(prefix + "#", 1, (topic, message) -> pipeline.receive(message.getPayload()))
                .waitForCompletion();
        MqttAsyncClient publisher = paho(false);
        Semaphore room = new Semaphore(UNACKNOWLEDGED);
        IMqttActionListener acknowledged = new IMqttActionListener() {
            @Override
            public void onSuccess(IMqttToken token) {
                room.release();
            }

            @Override
            public void onFailure(IMqttToken token, Throwable cause) {
                room.release();
            }
        };
        return pipeline.fedBy(version + ", " + each.name(), () -> {
            room.acquireUninterruptibly();
            publisher.publish(prefix + sent++ % TOPICS, Pipeline.PAYLOAD, 1, each.retained(), null, acknowledged);
        });
    }

    private MqttAsyncClient paho(boolean persistent) throws MqttException {
        MqttConnectOptions options = new MqttConnectOptions();
        options.setCleanSession(!persistent);
        PrisecPaho3.setLogin(options, device);
        return MqttBenchmark.paho(deployment, options);
    }
}
