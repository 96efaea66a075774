package org.ubipri.prisec.mqtt.internal.codec;

import java.util.Locale;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.text.Text;

/** Why a broker says no. {@code words} has the cause and what to do about it. */
public record Refusal(Reason reason, String words, boolean overQuota) {
    /** All that a SUBACK of MQTT 3.1.1 can say. */
    public static final Refusal OF_MQTT3_SUBACK =
            new Refusal(Reason.DENIED, "it gives no reason; check the broker's ACL");

    public Refusal(Reason reason, String words) {
        this(reason, words, false);
    }

    static Refusal of(int code, PacketProperties properties) {
        ReasonCode known = ReasonCode.of(code);
        String text = properties.texts().get(PacketProperties.REASON_STRING);
        String server = properties.texts().get(PacketProperties.SERVER_REFERENCE);
        return new Refusal(
                known.reason,
                String.format(Locale.ROOT, "%s (0x%02X)", known.words(), code)
                        + (text == null ? "" : ", " + Text.quote(text))
                        + (server == null ? "" : ", and it names the server " + Text.quote(server))
                        + "; " + known.advice);
    }

    /** A quota that ends a connection is one on rates. One that refuses a request may stay used up for good. */
    public static Refusal ofRequest(int code, PacketProperties properties) {
        Refusal usual = of(code, properties);
        return code == ReasonCode.QUOTA_EXCEEDED.code ? new Refusal(Reason.BROKER_REFUSED, usual.words(), true) : usual;
    }

    public static Refusal ofDisconnect(Packet packet) {
        int code = packet.nextCode();
        return code < Packet.FIRST_REFUSAL
                ? new Refusal(Reason.UNREACHABLE, "a normal disconnection")
                : of(code, packet.lastProperties());
    }

    /** For what is not sent, since the broker has said beforehand that it does not take it. */
    public static Refusal announced(ReasonCode code) {
        return new Refusal(code.reason, code.words() + "; " + code.advice);
    }

    public static Refusal tooLarge(long bytes, long limit) {
        return new Refusal(
                Reason.TOO_LARGE,
                "the packet has " + bytes + " bytes, and its limit is " + limit + "; "
                        + ReasonCode.PACKET_TOO_LARGE.advice);
    }

    /** Whether the same would be refused again until an operator changes something. */
    public boolean isPermanent() {
        return reason != Reason.UNREACHABLE && reason != Reason.BUSY && reason != Reason.TAKEN_OVER;
    }
}
