package org.ubipri.prisec.gateway.reports;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.documents.Base64Text;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;

/** The JSON that The Things Stack and ChirpStack post for each event of a LoRaWAN device. */
final class Webhook {
    private Webhook() {}

    /** A frame starts with B2, which no text does. */
    static boolean isJson(byte[] body) {
        String start = new String(body, 0, Math.min(body.length, 64), UTF_8);
        return Text.withoutByteOrderMark(start).stripLeading().startsWith("{");
    }

    /**
     * The payload of an uplink. Empty for other events, and for an uplink that carries only MAC commands.
     *
     * @param event the query parameter by which ChirpStack names the event
     */
    static Optional<byte[]> uplinkIn(Fields message, Optional<String> event) {
        if (message.has("uplink_message")) {
            return message.object("uplink_message", uplink -> payload(uplink, "frm_payload"));
        }
        if (message.has("end_device_ids") || !event.orElse("up").equals("up")) {
            return Optional.empty();
        }
        if (event.isPresent() || message.has("deviceInfo") || message.has("devEUI")) {
            return payload(message, "data");
        }
        throw new InvalidInputException(
                "expected a REPORT frame as it is, or a webhook of The Things Stack (with end_device_ids) or ChirpStack (with deviceInfo)");
    }

    private static Optional<byte[]> payload(Fields uplink, String name) {
        return uplink.optional(name, field -> uplink.value(field, Base64Text::decode))
                .filter(bytes -> bytes.length > 0);
    }
}
