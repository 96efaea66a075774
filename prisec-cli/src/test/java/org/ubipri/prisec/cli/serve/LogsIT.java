package org.ubipri.prisec.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cli.testing.ServeProcess;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.text.Fields;

class LogsIT {
    private static final String PAYLOAD = "for-no-log";

    @Test
    void theLowestRootLevelPrintsNoTokenHeaderOrPayload(@TempDir Path home) throws Exception {
        ServeProcess gateway = new ServeProcess(home, Map.of(), "--set", "logging.level.root=trace");
        String token = gateway.adminToken();
        String credentials;
        try (gateway) {
            for (String header : List.of(
                    "Authorization: Bearer " + token + "\r",
                    "Authorization : Bearer " + token,
                    "Cookie: a=\"" + token,
                    "Content-Type: " + token,
                    "Accept: " + token,
                    "Authorization: Bearer " + token)) {
                sendHttp(gateway, "/api/v1/environments/home", header);
            }
            sendHttp(gateway, "/api/v1/environments/home?token=" + token + "|", "Accept: */*");
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            gateway.openChannel("all", "home", "home/#", "events");
            credentials = gateway.enrol("phone", "redmi-note-3", "home", "BASIC");
            try (PrisecClient phone = PrisecMqtt.connect(gateway.mqttUrl(), Credentials.parse(credentials))) {
                phone.publish("home/a", PAYLOAD.getBytes(UTF_8));
            }
            sendUnsealedCoap(gateway);
        }

        String log = gateway.log().toLowerCase(Locale.ROOT);
        assertThat(log.contains(" trace ")).as("the level is in force").isTrue();
        Fields secrets = Fields.parse(credentials);
        List<String> unfit = List.of(
                token,
                PAYLOAD,
                HexFormat.of().formatHex(PAYLOAD.getBytes(UTF_8)),
                secrets.text("upKey"),
                secrets.text("mqttPassword").toLowerCase(Locale.ROOT));
        assertThat(log.lines().filter(line -> unfit.stream().anyMatch(line::contains)))
                .isEmpty();
    }

    private static void sendHttp(ServeProcess gateway, String target, String header) throws IOException {
        URI url = URI.create(gateway.httpUrl());
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            socket.setSoTimeout(60_000);
            String request =
                    "PUT %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n%s\r\nContent-Length: %d\r\n\r\n%s";
            socket.getOutputStream()
                    .write(request.formatted(target, header, PAYLOAD.length(), PAYLOAD)
                            .getBytes(UTF_8));
            assertThat(socket.getInputStream().readNBytes(10)).asString(UTF_8).isEqualTo("HTTP/1.1 4");
        }
    }

    private static void sendUnsealedCoap(ServeProcess gateway) throws IOException {
        URI url = URI.create(gateway.coapUrl());
        Request request = Request.newPost();
        request.setPayload(PAYLOAD).setMID(1).setToken(new byte[] {1});
        request.getOptions().setUriPath("ps/home/a");
        byte[] datagram = new UdpDataSerializer().getByteArray(request);
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.setSoTimeout(60_000);
            socket.connect(new InetSocketAddress(url.getHost(), url.getPort()));
            socket.send(new DatagramPacket(datagram, datagram.length));
            socket.receive(new DatagramPacket(new byte[256], 256));
        }
    }
}
