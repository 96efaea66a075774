package org.ubipri.prisec.gateway.oscore;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.oscore.HashMapCtxDB;
import org.eclipse.californium.oscore.OSCoreCtx;
import org.eclipse.californium.oscore.OSException;
import org.eclipse.californium.oscore.OscoreOptionDecoder;
import org.eclipse.californium.oscore.RequestEncryptor;
import org.eclipse.californium.oscore.ResponseDecryptor;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Datagrams;
import org.ubipri.prisec.gateway.testing.Python;
import org.ubipri.prisec.spi.text.Json;

/** One issued context, for aiocoap and for Californium's own client code. */
public final class StockClient {
    private static final String URL = "coap://127.0.0.1";

    private final Answer issued;
    private final HashMapCtxDB contexts = new HashMapCtxDB();
    private final OSCoreCtx context;

    public StockClient(Answer issued) throws OSException {
        this.issued = issued;
        context = new OSCoreCtx(
                bytes("masterSecret"),
                true,
                Algorithm.parse(issued.text("algorithm")).id,
                bytes("senderId"),
                bytes("recipientId"),
                null,
                null,
                bytes("masterSalt"),
                null,
                0);
        contexts.addContext(URL, context);
    }

    public static Request post(String topic, String payload) {
        Request request = Request.newPost().setURI(URL + "/ps/" + topic);
        return request.setPayload(payload);
    }

    public Request protect(int sequence, Request request) throws OSException {
        context.setSenderSeq(sequence);
        request.setMID(1).setToken(new byte[1]);
        return RequestEncryptor.encrypt(contexts, request);
    }

    /** The code and payload of the answer, with a mark if it was not protected. */
    public String send(String url, Request outer) throws IOException, OSException {
        Response response = Datagrams.ask(url, outer);
        if (!response.getOptions().hasOscore()) {
            return "clear " + response.getCode() + " " + response.getPayloadString();
        }
        assertThat(response.getCode()).isEqualTo(ResponseCode.CHANGED);
        contexts.addContext(response.getToken(), context);
        Response inner = ResponseDecryptor.decrypt(
                contexts, response, new OscoreOptionDecoder(outer.getOptions().getOscore()).getSequenceNumber());
        return (inner.getCode() + " " + inner.getPayloadString()).strip();
    }

    /** Runs the manual's program, which keeps its sequence number in {@code directory}. */
    public String aiocoap(Path directory, String uri, byte[] payload, boolean innerBlocks) throws IOException {
        Files.writeString(
                Files.createDirectories(directory).resolve("settings.json"),
                Json.write(Map.of(
                        "algorithm", issued.text("algorithm"),
                        "secret_hex", issued.text("masterSecret"),
                        "salt_hex", issued.text("masterSalt"),
                        "sender-id_hex", issued.text("senderId"),
                        "recipient-id_hex", issued.text("recipientId"))));
        String program = Python.programIn("oscore.md");
        assertThat(program).contains("payload=payload))");
        return Python.run(
                innerBlocks
                        ? program
                        : program.replace("payload=payload))", "payload=payload), handle_blockwise=False)"),
                Map.of(),
                payload,
                directory.toString(),
                uri);
    }

    byte[] bytes(String field) {
        return HexFormat.of().parseHex(issued.text(field));
    }
}
