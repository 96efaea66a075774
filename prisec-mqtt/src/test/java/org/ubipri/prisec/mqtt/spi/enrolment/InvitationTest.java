package org.ubipri.prisec.mqtt.spi.enrolment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.mqtt.enrolment.Enrolment;

class InvitationTest {
    private static final String CODE = "7K2M-9QXD-4HTB-W0RN-5CJE-8VZA-3GPF";
    private static final Invitation PINNED = new Invitation("https://[::1]:8443/enrol/site", "0a".repeat(32), CODE);
    private static final Invitation PLAIN = new Invitation("http://home_gateway_1", null, CODE);

    @Test
    void isReadAsCopyingLeavesIt() {
        for (Invitation invitation : List.of(PINNED, PLAIN)) {
            String text = invitation.expose();
            assertThat(List.of(
                            text,
                            "\ufeff " + text + "\r\n",
                            "<" + text + ">.",
                            "\u201c" + text + "\u201d",
                            "P" + text.substring(1),
                            text.replaceAll(".{20}", "$0\n  ")))
                    .allSatisfy(copied -> assertThat(Invitation.parse(copied)).isEqualTo(invitation));
        }
    }

    @Test
    void itsAddressIsShownInAsciiAndWithoutTheCode() {
        assertThat(Enrolment.of("prisec+HTTPS://g\u0430teway.example:8443/enrol/" + CODE)
                        .url())
                .isEqualTo("https://xn--gteway-3nf.example:8443");
    }

    @Test
    void aDamagedOneIsRefusedWithoutBeingQuoted() {
        String text = PINNED.expose();
        assertThat(List.of(
                        CODE,
                        text.substring(0, text.length() - 1),
                        text.substring(0, text.length() - 64),
                        text + "z",
                        text.replace("https", "http"),
                        text.replace("8443", "84430"),
                        text.replace("//", "//user@")))
                .allSatisfy(damaged -> assertThatThrownBy(() -> Invitation.parse(damaged))
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageNotContaining(CODE));
        assertThat(PINNED.toString()).doesNotContain(CODE);
    }
}
