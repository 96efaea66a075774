package org.ubipri.prisec.coap.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.CoAPMessageFormatException;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The options are written by hand, since Californium refuses to write a malformed one. */
class MessageParserTest {
    private final MessageParser parser = new MessageParser();

    @ParameterizedTest(name = "{0}")
    @CsvSource({"unknown, d10c01", "Q-Block1, d10606", "a repeated Accept, d10432012a", "a long If-None-Match, 5101"})
    void aFaultyCriticalOptionFailsTheMessage(String name, String options) {
        assertThatThrownBy(() -> parse(options))
                .isInstanceOfSatisfying(
                        CoAPMessageFormatException.class,
                        e -> assertThat(e.getErrorCode()).isEqualTo(ResponseCode.BAD_OPTION));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({"unknown, d10d01", "a long Content-Format, c3010203"})
    void aFaultyElectiveOptionIsSkipped(String name, String options) {
        assertThat(parse(options).getOptions().asSortedList()).isEmpty();
    }

    @Test
    void theFirstOfARepeatedElectiveOptionCountsInEachMessage() {
        assertThat(parse("d12f01" + "0102").getOptions().getSize1()).isOne();
        assertThat(parse("d12f03").getOptions().getSize1()).isEqualTo(3);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "If-Match, 120102, PRECONDITION_FAILED",
        "an empty If-Match, 10,",
        "If-None-Match, 50, PRECONDITION_FAILED",
        "Accept: JSON, d10432, NOT_ACCEPTABLE",
        "Accept: bytes, d1042a,",
        "a later block of the answer, d10a16, BAD_OPTION"
    })
    void aRequestsConditionsAreChecked(String name, String options, ResponseCode refusal) {
        assertThat(RequestOptions.refusalOf(parse(options))).isEqualTo(refusal);
    }

    private Request parse(String options) {
        return (Request) parser.parseMessage(HexFormat.of().parseHex("40020001" + options));
    }
}
