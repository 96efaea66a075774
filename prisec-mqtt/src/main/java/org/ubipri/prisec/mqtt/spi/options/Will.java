package org.ubipri.prisec.mqtt.spi.options;

import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** What a broker publishes, retained, when a connection ends without a DISCONNECT. */
public record Will(String topic, byte[] payload) {
    /** MQTT gives a will's length in 16 bits, and the envelope takes some of them. */
    private static final int MAX_CLEAR_BYTES = 65_535 - (Envelope.MAX_BYTES - Envelope.MAX_PAYLOAD_BYTES);

    /** A will that is yet to be sealed. */
    public static Will checked(String topic, byte[] payload) {
        checkTopic(topic);
        if (payload.length > MAX_CLEAR_BYTES) {
            throw new InvalidInputException(
                    "will", "it has " + payload.length + " bytes; MQTT leaves room for " + MAX_CLEAR_BYTES);
        }
        return new Will(topic, payload.clone());
    }

    /** Returns {@code topic} if it can be a will's topic, or the start of one. */
    public static String checkTopic(String topic) {
        if (!pahoAccepts(TopicFilter.checkTopic(topic))) {
            throw new InvalidInputException(
                    Text.quote(topic) + " has an emoji or another character above U+FDCF; leave it out here");
        }
        return topic;
    }

    /** Paho 1.2.5 for MQTT 3.1.1 takes every character from U+FDD0 up for invalid, emoji among them. */
    public static boolean pahoAccepts(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= 0xFDD0 || Character.isSurrogate(c) || Character.isISOControl(c)) {
                return false;
            }
        }
        return true;
    }
}
