package org.ubipri.prisec.spring.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.spring.autoconfigure.PrisecProperties.LastWill;
import org.ubipri.prisec.spring.autoconfigure.PrisecProperties.Mqtt;

/** Turns the properties under {@code prisec.mqtt} into the client's options. An empty one counts as absent. */
final class MqttSettings {
    private MqttSettings() {}

    static MqttOptions read(Mqtt mqtt) {
        check(mqtt);
        String password = requireNonNullElse(mqtt.password(), "");
        MqttOptions options =
                Setting.read("mqtt.keep-alive", () -> MqttOptions.defaults().withKeepAlive(mqtt.keepAlive()));
        options = with(options, "session", mqtt.session(), MqttOptions::withPersistentSession);
        options = with(options, "username", mqtt.username(), (before, user) -> before.withLogin(user, password));
        options = with(options, "client-id", mqtt.clientId(), MqttOptions::withClientId);
        options = with(options, "topic-prefix", mqtt.topicPrefix(), MqttOptions::withTopicPrefix);
        options = with(
                options,
                "version",
                mqtt.version(),
                (before, version) -> BrokerAddress.isMqtt5(version) ? before.withMqtt5() : before);
        options = mqtt.qos() == 0 ? options.withQos0() : options;
        options = mqtt.oneConnection() ? options.withOneConnection() : options;
        LastWill will = mqtt.will();
        return will == null ? options : withWill(options, will);
    }

    private static void check(Mqtt mqtt) {
        if (mqtt.qos() != 0 && mqtt.qos() != 1) {
            throw Setting.fault("mqtt.qos", "expected 0 or 1");
        }
        if (StringUtils.hasLength(mqtt.password())) {
            Setting.required("mqtt.username", mqtt.username(), "the broker's password needs a user");
        }
        if (StringUtils.hasText(mqtt.session()) && mqtt.oneConnection()) {
            throw Setting.fault(
                    "mqtt.session", "a persistent session needs its own connection; remove it or mqtt.one-connection");
        }
    }

    private static MqttOptions withWill(MqttOptions options, LastWill will) {
        String topic = Setting.required("mqtt.will.topic", will.topic(), "the will needs a topic");
        return Setting.read(
                "mqtt.will", () -> options.withWill(topic, will.payload().getBytes(UTF_8)));
    }

    private static MqttOptions with(
            MqttOptions options,
            String name,
            @Nullable String value,
            BiFunction<MqttOptions, String, MqttOptions> set) {
        return value == null || value.isBlank()
                ? options
                : Setting.read("mqtt." + name, () -> set.apply(options, value));
    }
}
