package org.ubipri.prisec.bench.network;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.ubipri.prisec.bench.Deployment;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.mqtt.PrisecPaho3;
import org.ubipri.prisec.mqtt.spi.options.SendWindows;

/** Sealed messages from a publisher to a subscriber through Mosquitto, against Paho clients that send clear text. */
final class MqttBenchmark implements AutoCloseable {
    private static final byte[] PAYLOAD = Pipeline.PAYLOAD;

    private final Deployment deployment;
    private final List<PrisecClient> sealedClients = new ArrayList<>();
    private final List<MqttAsyncClient> pahoClients = new ArrayList<>();
    private int devices;

    private MqttBenchmark(Deployment deployment) throws Exception {
        this.deployment = deployment;
        new SeededSite(2, 1).plantIn(deployment.data());
        deployment.start();
    }

    /** Each row has a site of its own, since an earlier row's subscriber would add its tag to every later message. */
    static void run(Schedule schedule, ResultsTable table) throws Exception {
        for (int qos = 0; qos <= 1; qos++) {
            try (Deployment deployment = new Deployment();
                    MqttBenchmark benchmark = new MqttBenchmark(deployment)) {
                Competitor sealed = benchmark.sealed(qos);
                Competitor clear = benchmark.clear(qos);
                schedule.run(List.of(sealed, clear));
                table.rateAgainst("Sealed MQTT, QoS " + qos, sealed, "Paho in clear text", clear, 0.9);
            }
        }
        try (Deployment deployment = new Deployment();
                MqttBenchmark benchmark = new MqttBenchmark(deployment)) {
            Competitor attached = benchmark.attached();
            Competitor clear = benchmark.clearWithFewInFlight();
            schedule.run(List.of(attached, clear));
            table.rateAgainst(
                    "Sealed on the application's Paho, QoS 1",
                    attached,
                    "Paho in clear text, four in flight",
                    clear,
                    0.9);
        }
    }

    @Override
    public void close() throws MqttException {
        sealedClients.forEach(PrisecClient::close);
        for (MqttAsyncClient paho : pahoClients) {
            paho.disconnect().waitForCompletion();
            paho.close();
        }
    }

    private Competitor sealed(int qos) {
        MqttOptions options = qos == 0 ? MqttOptions.defaults().withQos0() : MqttOptions.defaults();
        String url = deployment.brokerUrl();
        return between(
                "sealed, QoS " + qos,
                PrisecMqtt.connect(url, nextDevice(), options),
                PrisecMqtt.connect(url, nextDevice(), options));
    }

    private Competitor attached() throws MqttException {
        return between(
                "sealed on Paho", PrisecPaho3.attach(paho(), nextDevice()), PrisecPaho3.attach(paho(), nextDevice()));
    }

    /** The publisher is the first device. */
    private Competitor between(String name, PrisecClient publisher, PrisecClient subscriber) {
        String topic = SeededSite.topicOf(0);
        sealedClients.addAll(List.of(publisher, subscriber));
        Pipeline pipeline = new Pipeline();
        subscriber.subscribe(topic, message -> pipeline.receive(message.payload()));
        return pipeline.fedBy(name, () -> publisher.publishAsync(topic, PAYLOAD));
    }

    private Credentials nextDevice() {
        return SeededSite.credentialsOf(devices++);
    }

    private Competitor clear(int qos) throws MqttException {
        String topic = "open/d" + qos + "/reading";
        MqttAsyncClient publisher = paho();
        return listening(topic, qos).fedBy("clear, QoS " + qos, () -> publisher.publish(topic, PAYLOAD, qos, false));
    }

    private Competitor clearWithFewInFlight() throws MqttException {
        String topic = "open/d2/reading";
        MqttAsyncClient publisher = paho();
        Queue<IMqttToken> inFlight = new ArrayDeque<>();
        return listening(topic, 1).fedBy("clear, few in flight", () -> {
            if (inFlight.size() == SendWindows.PAHO_PUBLICATIONS) {
                inFlight.remove().waitForCompletion();
            }
            inFlight.add(publisher.publish(topic, PAYLOAD, 1, false));
        });
    }

    private Pipeline listening(String topic, int qos) throws MqttException {
        Pipeline pipeline = new Pipeline();
        paho().subscribe(topic, qos, (arrivedOn, message) -> pipeline.receive(message.getPayload()))
                .waitForCompletion();
        return pipeline;
    }

    private MqttAsyncClient paho() throws MqttException {
        MqttAsyncClient client = paho(deployment, new MqttConnectOptions());
        pahoClients.add(client);
        return client;
    }

    /** Paho's defaults would write each message to a file, allow ten in flight, and have TCP hold small packets back. */
    static MqttAsyncClient paho(Deployment deployment, MqttConnectOptions options) throws MqttException {
        MqttAsyncClient client = new MqttAsyncClient(
                deployment.brokerUrl().replace("mqtt:", "tcp:"),
                MqttAsyncClient.generateClientId(),
                new MemoryPersistence());
        options.setMaxInflight(60_000);
        options.setSocketFactory(new NoDelaySockets());
        client.connect(options).waitForCompletion();
        return client;
    }
}
