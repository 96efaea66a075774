package org.ubipri.prisec.mqtt.spi.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.InvalidInputException;

class BrokerAddressTest {
    @ParameterizedTest
    @CsvSource({
        "mqtt://gateway, mqtt://gateway:1883",
        "MQTTS://gateway/, mqtts://gateway:8883",
        "' mqtt://my_broker:1 ', mqtt://my_broker:1",
        "mqtt://[::1]:1884, mqtt://[::1]:1884",
        "mqtt://Gateway.Example.:, mqtt://gateway.example.:1883",
        "mqtt://[FE80::1%25wlan0], mqtt://[fe80::1%wlan0]:1883",
        "mqtt://[fe80::1%wlan0], mqtt://[fe80::1%wlan0]:1883",
        "mqtt://[fe80::1%25], mqtt://[fe80::1%25]:1883",
        "mqtt://KÜCHE.example, mqtt://xn--kche-0ra.example:1883",
        "mqtt://127.1, mqtt://127.0.0.1:1883",
        "mqtt://0177.0.0.010, mqtt://127.0.0.8:1883",
        "mqtt://0x7F000001, mqtt://127.0.0.1:1883",
        "mqtt://1.2.3.4.5, mqtt://1.2.3.4.5:1883",
        "ws://gateway, ws://gateway:80/mqtt",
        "WSS://gateway/, wss://gateway:443/",
        "wss://gateway:8884/a/B?token=sesame@x#top, wss://gateway:8884/a/B"
    })
    void readsUrlsAsPeopleWriteThem(String url, String meaning) {
        assertThat(BrokerAddress.parse(url)).hasToString(meaning);
    }

    @Test
    void aPathAndQueryAreSentAsTypedAndCannotAddAHeader() {
        assertThat(BrokerAddress.parse("ws://gateway?a=%2F+b").resource()).isEqualTo("/mqtt?a=%2F+b");
        assertThat(BrokerAddress.parse("ws://gateway/kü che\r\nA:b").resource()).isEqualTo("/k%C3%BC%20che%0D%0AA:b");
    }

    @ParameterizedTest
    @CsvSource({
        "gateway:1883, mqtt://HOST:PORT",
        "coap://gateway, mqtt://HOST:PORT",
        "mqtt://, mqtt://HOST:PORT",
        "mqtt://gateway/topic, mqtt://HOST:PORT",
        "mqtt://gateway:70000, 1 to 65535",
        "mqtt://me:sesame@gateway, holds a login",
        "wss://me:sesame@gateway/mqtt, holds a login",
        "mqtt://me:ses/sesame@gateway, holds a login",
        "mqtt://gateway?token=sesame, ws://HOST:PORT/PATH",
        "https://gateway/mqtt?token=sesame, wss://",
        "ws://gateway:70000/?token=sesame, 1 to 65535",
        "mqtt://::1, in brackets",
        "mqtt://my broker, not a host's name",
        "mqtt://a..b, not a host's name",
        "mqtt://straße.example, xn--"
    })
    void namesTheCureAndNoPassword(String url, String cure) {
        assertThatThrownBy(() -> BrokerAddress.parse(url))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(cure)
                .hasMessageNotContaining("sesame");
    }
}
