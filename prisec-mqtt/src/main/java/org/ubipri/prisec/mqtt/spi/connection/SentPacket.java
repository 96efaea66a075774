package org.ubipri.prisec.mqtt.spi.connection;

import org.ubipri.prisec.spi.text.Text;

/** As much of a packet to the broker as its refusal can depend on. */
record SentPacket(Kind kind, String topic, int payloadBytes) {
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
