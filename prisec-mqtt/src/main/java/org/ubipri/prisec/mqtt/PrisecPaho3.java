package org.ubipri.prisec.mqtt;

import org.eclipse.paho.client.mqttv3.IMqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.CredentialSecrets;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.internal.Paho3Client;

/** Makes clients that work over the application's own Paho client for MQTT 3.1.1. */
public final class PrisecPaho3 {
    private PrisecPaho3() {}

    /** Sets the device's own login, which the gateway's embedded broker wants. */
    public static void setLogin(MqttConnectOptions options, Credentials credentials) {
        options.setUserName(credentials.device());
        options.setPassword(CredentialSecrets.of(credentials).mqttPassword().toCharArray());
    }

    /** As {@link #attach(IMqttAsyncClient, Credentials, MqttOptions)}, with the default options. */
    public static PrisecClient attach(IMqttAsyncClient paho, Credentials credentials) {
        return attach(paho, credentials, MqttOptions.defaults());
    }

    /**
     * The application still connects, reconnects and closes {@code paho}, and keeps its callback. Closing the result
     * only ends PRISEC's subscriptions. Never wait for the result on Paho's callback thread, where its keys arrive.
     *
     * @param paho connected with a clean session, and acknowledging by itself
     * @param options only {@code withClient} and {@code withTopicPrefix} apply
     * @throws InvalidInputException if another option is set
     * @throws PrisecException if {@code paho} is not connected, or may not subscribe to the device's link
     */
    public static PrisecClient attach(IMqttAsyncClient paho, Credentials credentials, MqttOptions options) {
        return options.attach(new Paho3Client(paho), credentials);
    }
}
