package org.ubipri.prisec.mqtt.internal.codec;

import static org.ubipri.prisec.Reason.BROKER_REFUSED;
import static org.ubipri.prisec.Reason.BUSY;
import static org.ubipri.prisec.Reason.DENIED;
import static org.ubipri.prisec.Reason.LOGIN_REFUSED;
import static org.ubipri.prisec.Reason.TAKEN_OVER;
import static org.ubipri.prisec.Reason.TOO_LARGE;
import static org.ubipri.prisec.Reason.UNREACHABLE;

import java.util.Locale;
import org.ubipri.prisec.Reason;

/** The failures that an MQTT 5 broker can name (section 2.4). Those that pass by themselves are UNREACHABLE or BUSY. */
public enum ReasonCode {
    UNSPECIFIED_ERROR(0x80, BROKER_REFUSED),
    MALFORMED_PACKET(0x81, BROKER_REFUSED),
    PROTOCOL_ERROR(0x82, BROKER_REFUSED),
    IMPLEMENTATION_SPECIFIC_ERROR(0x83, BROKER_REFUSED),
    UNSUPPORTED_PROTOCOL_VERSION(0x84, BROKER_REFUSED),
    CLIENT_ID_NOT_VALID(
            0x85,
            BROKER_REFUSED,
            "set a client id that it allows; Mosquitto also says so of a keep-alive that is too long"),
    BAD_USER_NAME_OR_PASSWORD(0x86, LOGIN_REFUSED),
    NOT_AUTHORIZED(0x87, DENIED, "check the device's level and the broker's ACL"),
    SERVER_UNAVAILABLE(0x88, UNREACHABLE),
    SERVER_BUSY(0x89, UNREACHABLE),
    BANNED(0x8A, LOGIN_REFUSED),
    SERVER_SHUTTING_DOWN(0x8B, UNREACHABLE),
    BAD_AUTHENTICATION_METHOD(0x8C, LOGIN_REFUSED),
    KEEP_ALIVE_TIMEOUT(0x8D, UNREACHABLE),
    SESSION_TAKEN_OVER(
            0x8E,
            TAKEN_OVER,
            "give each program its own client id, session name and, if the broker ties the two together, login"),
    TOPIC_FILTER_INVALID(0x8F, BROKER_REFUSED, "check its limits on a topic's length and levels"),
    TOPIC_NAME_INVALID(0x90, BROKER_REFUSED, "check its limits on a topic's length and levels"),
    PACKET_ID_IN_USE(0x91, BUSY),
    RECEIVE_MAXIMUM_EXCEEDED(0x93, BUSY),
    TOPIC_ALIAS_INVALID(0x94, BROKER_REFUSED),
    PACKET_TOO_LARGE(0x95, TOO_LARGE, "send less, or raise its limit"),
    MESSAGE_RATE_TOO_HIGH(0x96, BUSY, "send more slowly, or raise its limit"),
    QUOTA_EXCEEDED(0x97, BUSY, "a quota at the broker is used up, and its log says which"),
    ADMINISTRATIVE_ACTION(0x98, UNREACHABLE),
    PAYLOAD_FORMAT_INVALID(0x99, BROKER_REFUSED, "let it take binary payloads"),
    RETAIN_NOT_SUPPORTED(0x9A, BROKER_REFUSED, "turn retained messages on there, or do without them and wills"),
    QOS_NOT_SUPPORTED(0x9B, BROKER_REFUSED, "allow QoS 1 there, without which messages would be lost unnoticed"),
    USE_ANOTHER_SERVER(0x9C, BROKER_REFUSED, "put that server in the URL"),
    SERVER_MOVED(0x9D, BROKER_REFUSED, "put the new server in the URL"),
    SHARED_SUBSCRIPTIONS_NOT_SUPPORTED(0x9E, BROKER_REFUSED, "turn them on there"),
    CONNECTION_RATE_EXCEEDED(0x9F, UNREACHABLE),
    MAXIMUM_CONNECT_TIME(0xA0, UNREACHABLE),
    SUBSCRIPTION_IDS_NOT_SUPPORTED(0xA1, BROKER_REFUSED),
    WILDCARD_SUBSCRIPTIONS_NOT_SUPPORTED(0xA2, BROKER_REFUSED, "turn them on there");

    final int code;
    final Reason reason;
    public final String advice;

    ReasonCode(int code, Reason reason) {
        this(code, reason, "see its log");
    }

    ReasonCode(int code, Reason reason, String advice) {
        this.code = code;
        this.reason = reason;
        this.advice = advice;
    }

    static ReasonCode of(int code) {
        for (ReasonCode known : values()) {
            if (known.code == code) {
                return known;
            }
        }
        return UNSPECIFIED_ERROR;
    }

    String words() {
        return name().replace('_', ' ').toLowerCase(Locale.ROOT).replace("qos", "QoS 1");
    }
}
