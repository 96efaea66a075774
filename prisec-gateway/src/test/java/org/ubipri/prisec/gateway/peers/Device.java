package org.ubipri.prisec.gateway.peers;

import java.io.IOException;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.client.internal.DeviceSecrets;
import org.ubipri.prisec.envelope.internal.BadFrameException;
import org.ubipri.prisec.envelope.internal.MessageCipher;
import org.ubipri.prisec.envelope.internal.Reply;
import org.ubipri.prisec.envelope.internal.Request.Write;
import org.ubipri.prisec.envelope.internal.RequestHeader;
import org.ubipri.prisec.internal.Fields;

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

    Reply open(Write write, byte[] request, Response answer) throws BadFrameException {
        return Reply.parse(write, secrets.linkCipher().openReply(RequestHeader.parse(request), answer.getPayload()));
    }

    Reply.Grant keyFor(String topic, RawCoap socket) throws IOException, BadFrameException {
        Write write = new Write(topic, 0, 255);
        byte[] request = seal(write.encode());
        return (Reply.Grant) open(write, request, socket.post(request, "link"));
    }

    byte[] envelope(String topic, byte[] payload, RawCoap socket) throws IOException, BadFrameException {
        Reply.Grant key = keyFor(topic, socket);
        return new MessageCipher(key.keyId(), key.suite(), key.key())
                .seal(0, false, topic, MessageCipher.NO_BINDING, payload);
    }
}
