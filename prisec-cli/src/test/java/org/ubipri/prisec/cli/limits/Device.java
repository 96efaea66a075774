package org.ubipri.prisec.cli.limits;

import java.io.IOException;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.testing.RawCoap;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest.Write;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;

/** An enrolled guest, for clients and for frames that are put together by hand. */
final class Device {
    final String id;
    final String credentials;

    private final DeviceSecrets secrets;
    private long sequence;

    Device(String id, String credentials) {
        this.id = id;
        this.credentials = credentials;
        this.secrets = DeviceSecrets.read(Fields.parse(credentials));
    }

    String password() {
        return Fields.parse(credentials).text("mqttPassword");
    }

    byte[] seal(byte[] request) {
        return secrets.linkCipher().sealRequest(new RequestHeader(secrets.number(), 1, ++sequence), request);
    }

    LinkReply open(Write write, byte[] request, Response answer) throws BadFrameException {
        return LinkReply.parse(
                write, secrets.linkCipher().openReply(RequestHeader.parse(request), answer.getPayload()));
    }

    LinkReply.Grant keyFor(String topic, RawCoap socket) throws IOException, BadFrameException {
        Write write = new Write(topic, 0, 255, Abilities.TAGS);
        byte[] request = seal(write.encode());
        return (LinkReply.Grant) open(write, request, socket.post(request, "link"));
    }

    byte[] envelope(String topic, byte[] payload, RawCoap socket) throws IOException, BadFrameException {
        LinkReply.Grant key = keyFor(topic, socket);
        return key.cipher().seal(MessageType.LIVE, 0, 0, topic, MessageCipher.NO_BINDING, payload);
    }
}
