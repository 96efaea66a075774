package org.ubipri.prisec.mqtt.internal;

import org.ubipri.prisec.internal.Text;

/** As much of a packet to the broker as its refusal can depend on. */
record Request(Kind kind, String topic, int payloadBytes) {
    enum Kind {
        PUBLISH("a message on "),
        RETAIN("a retained message on "),
        SUBSCRIBE("a subscription to "),
        UNSUBSCRIBE("to end the subscription to ");

        private final String words;

        Kind(String words) {
            this.words = words;
        }
    }

    @Override
    public String toString() {
        return kind.words + Text.quote(topic);
    }
}
