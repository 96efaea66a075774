package org.ubipri.prisec.mqtt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class MqttOptionsTest {
    private final MqttOptions options = MqttOptions.defaults();

    @Test
    void takesAPrefixWithOrWithoutItsSlash() {
        assertThat(options.withTopicPrefix("house1").prefix).isEqualTo("house1/");
        assertThat(options.withTopicPrefix("house1/").prefix).isEqualTo("house1/");
        assertThat(options.withTopicPrefix("").prefix).isEmpty();
    }

    @Test
    void keepsItsOwnCopyOfAWill() {
        byte[] payload = {1};
        MqttOptions withWill = options.withWill("home/phone", payload);
        payload[0] = 2;

        assertThat(withWill.will.payload()).containsExactly(1);
        assertThat(options.will).isNull();
    }

    @Test
    void refusesWhatMqttCannotCarry() {
        assertThatThrownBy(() -> options.withTopicPrefix("house/+/")).hasMessageContaining("wildcard");
        assertThatThrownBy(() -> options.withPersistentSession("")).hasMessageContaining("not an id");
        assertThatThrownBy(() -> options.withWill("home/#", new byte[0])).hasMessageContaining("wildcard");
        assertThatThrownBy(() -> options.withWill("home/🔒", new byte[0])).hasMessageContaining("emoji");
        assertThatThrownBy(() -> options.withWill("home", new byte[65_179])).hasMessageContaining("65178");
        assertThatThrownBy(() -> options.withLogin("me", "sesame\n"))
                .hasMessageContaining("password")
                .hasMessageNotContaining("sesame");
    }
}
