package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.client.spi.DirectExchanges;

class RequestTargetTest {
    @Test
    void holdsThePathTheMethodAndTheQuery() {
        Request request = Request.newPut();
        request.getOptions().setUriPath("lamp/state").setUriQuery("to=1&soon");

        assertThat(RequestTarget.of(request))
                .isEqualTo(new DirectExchanges.Target("lamp/state", Code.PUT.value, "to=1&soon"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a&b", "\uFFFD"})
    void refusesAQueryThatAnotherRequestCouldGiveToo(String option) {
        Request request = Request.newGet();
        request.getOptions().setUriPath("lamp").addUriQuery(option);

        assertThatThrownBy(() -> RequestTarget.of(request)).hasMessageContaining("a query option");
    }
}
