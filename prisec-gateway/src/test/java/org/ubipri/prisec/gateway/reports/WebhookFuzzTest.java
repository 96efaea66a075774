package org.ubipri.prisec.gateway.reports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.documents.Base64Text;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;

class WebhookFuzzTest {
    static Stream<byte[]> webhook() {
        return Stream.of(
                        "{\"end_device_ids\": {\"device_id\": \"n\"}, \"uplink_message\": {\"f_port\": 1, \"frm_payload\": \"sgEBAQ==\"}}",
                        "\uFEFF {\"deviceInfo\": {}, \"fPort\": 1, \"data\": \"sg-_\"}",
                        "{\"devEUI\": \"00\", \"data\": null}")
                .map(json -> json.getBytes(UTF_8));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void webhook(byte[] body) {
        if (!Webhook.isJson(body)) {
            return;
        }
        assertThat(body[0]).isNotEqualTo((byte) 0xB2);
        try {
            String json = Text.decode(body);
            Optional<byte[]> frame = Webhook.uplinkIn(Fields.parse(json), Optional.of("up"));
            frame.ifPresent(bytes -> assertThat(Base64Text.decode(Base64Text.encode(bytes)))
                    .isEqualTo(bytes)
                    .isNotEmpty());
            assertThat(Webhook.uplinkIn(Fields.parse(json), Optional.empty()).orElse(null))
                    .isEqualTo(frame.orElse(null));
        } catch (InvalidInputException refusal) {
            assertThat(refusal.getMessage()).isEqualTo(Text.printable(refusal.getMessage()));
        }
    }
}
