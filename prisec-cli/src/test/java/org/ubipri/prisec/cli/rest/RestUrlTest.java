package org.ubipri.prisec.cli.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.InvalidInputException;

class RestUrlTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            http://home_gateway_1:8080/api/v1/ | http://home_gateway_1:8080
            HTTPS://1st.2nd.:/prisec/          | https://1st.2nd./prisec
            https://küche.test                 | https://xn--kche-0ra.test
            http://0177.0.0.010:8080           | http://127.0.0.8:8080
            http://0x7f000001                  | http://127.0.0.1
            http://[::ffff:127.0.0.1]:80       | http://127.0.0.1:80
            http://[fe80::1%251]:80            | http://[fe80::1]:80
            http://[fe80::1%1]                 | http://[fe80::1]
            """)
    void takesWhatCurlDoes(String given, String sent) {
        RestUrl url = RestUrl.parse(given);

        assertThat(url.host().toURI() + url.prefix()).isEqualTo(sent);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http://me:secret@host",
                "http://host?secret",
                "http://host/secret here",
                "http://secret:65536",
                "http://secret..test",
                "http://secret.straße.test",
                "mqtt://secret",
                "http://[:::1]/secret"
            })
    void refusesTheRestWithoutRepeatingIt(String given) {
        assertThatThrownBy(() -> RestUrl.parse(given))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("--url")
                .hasMessageNotContaining("secret");
    }
}
