package org.ubipri.prisec.gateway.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.APPLICATION_OCTET_STREAM;

import java.io.ByteArrayOutputStream;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.CoapPeer;
import org.ubipri.prisec.gateway.testing.Datagrams;
import org.ubipri.prisec.gateway.testing.OnCoapHome;
import org.ubipri.prisec.keys.internal.serving.CoapLinkServer;

/** The options of RFC 7252, 5.10, on each route of the gateway and of the embedded key service. */
class OptionsTest extends OnCoapHome {
    /** Options are NUMBER=HEX. With no code, the request succeeds. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            If-Match                       | 1=0102          | 4.12
            an empty If-Match              | 1=              |
            an empty If-Match among others | 1=0102 1=       |
            If-None-Match                  | 5=              | 4.12
            Accept: JSON                   | 17=32           | 4.06
            Accept: text                   | 17=             | 4.06
            Accept: bytes                  | 17=2a           |
            Proxy-Uri                      | 35=636f61703a2f | 5.05
            Proxy-Scheme                   | 39=636f6170     | 5.05
            Uri-Host and Uri-Port          | 3=6777 7=1633   |
            an unknown critical one        | 25=01           | 4.02
            an unknown elective one        | 26=01           |
            Q-Block1                       | 19=06           | 4.02
            a repeated critical one        | 17=32 17=2a     | 4.02
            a repeated elective one        | 60=01 60=ffffff |
            a critical one too long        | 5=01            | 4.02
            an elective one too long       | 12=010203       |
            """)
    void eachRouteAnswersAsTheRfcSays(String name, String options, String refusal) throws Exception {
        CoapPeer peer = home.peer();
        byte[] envelope = peer.envelope("home/x", false, text(1));
        try (CoapLinkServer embedded = CoapLinkServer.start(Brokers.loopback(0), home.keys)) {
            for (int port : List.of(home.port(), embedded.address().getPort())) {
                assertThat(ask(port, Code.POST, "11=6c696e6b " + options, peer.sealedWrite("home/x")))
                        .isEqualTo(refusal == null ? "2.04" : refusal);
                assertThat(ask(port, Code.FETCH, "6=01 11=7073 " + options, text(1)))
                        .isEqualTo(refusal == null ? "2.05" : refusal);
            }
        }
        assertThat(ask(home.port(), Code.POST, "11=7073 11=686f6d65 11=78 " + options, envelope))
                .isEqualTo(refusal == null ? "2.04" : refusal);
        assertThat(home.counted("coap_to_mqtt", "delivered")).isEqualTo(refusal == null ? 1 : 0);
    }

    @Test
    void aWrongPathOrMethodComesBeforeAConditionButNotBeforeAProxyOption() throws Exception {
        assertThat(ask(home.port(), Code.POST, "5= 11=78", text(1))).isEqualTo("4.04");
        assertThat(ask(home.port(), Code.PUT, "5= 11=7073 11=78", text(1))).isEqualTo("4.05");
        assertThat(ask(home.port(), Code.GET, "35=636f61703a2f", text(1))).isEqualTo("5.05");
        assertThat(ask(home.port(), Code.POST, "9=0901 39=636f6170", text(1))).isEqualTo("5.05");
    }

    @Test
    void askingForALaterBlockOfAnAnswerPublishesNothing() throws Exception {
        byte[] envelope = home.peer().envelope("home/x", false, text(1));

        assertThat(ask(home.port(), Code.POST, "11=7073 11=686f6d65 11=78 23=16", envelope))
                .isEqualTo("4.02");
    }

    @Test
    void theEmbeddedServiceRefusesOscoreAndBlocks() throws Exception {
        try (CoapLinkServer embedded = CoapLinkServer.start(Brokers.loopback(0), home.keys)) {
            InetSocketAddress address = embedded.address();
            for (String option : List.of("9=0901", "27=0e")) {
                assertThat(ask(address.getPort(), Code.POST, "11=6c696e6b " + option, text(1)))
                        .isEqualTo("4.02");
            }
        }
    }

    @Test
    void aClientThatAsksForBytesIsToldTheFormat() throws Exception {
        CoapPeer peer = home.peer();
        Request link = peer.request(Code.POST, peer.sealedWrite("home/x"), "link");
        Request fetch = peer.fetch(peer.sealedListen("home/format"));
        List.of(link, fetch).forEach(request -> request.getOptions().setAccept(APPLICATION_OCTET_STREAM));

        Response granted = peer.ask(link);
        Response listening = peer.ask(fetch);
        peer.acknowledge(listening);
        home.publish("home/format", text(1));

        assertThat(List.of(granted, listening, peer.next()))
                .allMatch(response -> response.getOptions().isContentFormat(APPLICATION_OCTET_STREAM));
    }

    /** Written by hand, since Californium refuses to write a malformed option. */
    private static String ask(int port, Code method, String options, byte[] payload) throws Exception {
        List<Map.Entry<Integer, byte[]>> sorted = new ArrayList<>();
        for (String option : options.split(" ", -1)) {
            String[] parts = option.split("=", -1);
            sorted.add(Map.entry(Integer.valueOf(parts[0]), HexFormat.of().parseHex(parts[1])));
        }
        sorted.sort(Comparator.comparing(Map.Entry::getKey));
        ByteArrayOutputStream datagram = new ByteArrayOutputStream();
        datagram.writeBytes(new byte[] {0x41, (byte) method.value, 0, 1, 7});
        int number = 0;
        for (Map.Entry<Integer, byte[]> option : sorted) {
            int delta = option.getKey() - number;
            number = option.getKey();
            datagram.write(Math.min(delta, 13) << 4 | option.getValue().length);
            if (delta >= 13) {
                datagram.write(delta - 13);
            }
            datagram.writeBytes(option.getValue());
        }
        datagram.write(0xFF);
        datagram.writeBytes(payload);
        return Datagrams.askRepeatedly("coap://127.0.0.1:" + port, datagram.toByteArray(), 1)
                .get(0)
                .getCode()
                .toString();
    }
}
