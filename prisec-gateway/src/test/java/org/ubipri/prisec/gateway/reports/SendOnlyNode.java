package org.ubipri.prisec.gateway.reports;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Rest;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;

/** A device with one small suite and a boot counter, on a channel of its own. */
public record SendOnlyNode(DeviceSecrets secrets, String topic) {
    public static SendOnlyNode enrol(Rest gateway, String id) {
        String topic = "nodes/" + id;
        gateway.openChannel(id, "home", topic, "events");
        gateway.put("devices/" + id, """
                {'profile': {'base': 'arduino-uno', 'maxFrameBytes': 51}, 'suites': ['SPECK128-128-CCM-8'], 'reportTopic': '%s'}
                """.formatted(topic));
        gateway.setLevel("home", id, "BASIC");
        return new SendOnlyNode(
                DeviceSecrets.read(Fields.parse(
                        gateway.post("devices/" + id + "/credentials", null).body())),
                topic);
    }

    public static Answer post(Rest gateway, byte[] frame) {
        return gateway.send("POST", "reports", frame, gateway.adminToken(), "Content-Type", "application/octet-stream");
    }

    String id() {
        return secrets.device();
    }

    public byte[] report(long run, long sequence, String reading) {
        return frame(run, sequence, ("\5" + reading).getBytes(UTF_8));
    }

    byte[] frame(long run, long sequence, byte[] body) {
        return secrets.linkCipher().sealRequest(new RequestHeader(secrets.number(), run, sequence), body);
    }

    int statusIn(byte[] reply, byte[] frame) throws BadFrameException {
        return secrets.linkCipher().openReply(RequestHeader.parse(frame), reply)[0];
    }
}
