package org.ubipri.prisec.gateway.sealing;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.ubipri.prisec.gateway.documents.Base64Text;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.spi.text.Json;

/** JSON whose byte arrays become base64 as they are sent. As one text, an answer would take five times its payload. */
final class Base64Answer {
    /** A multiple of three, so that only the last slice is padded. */
    private static final int SLICE_BYTES = 3 << 12;

    /** Each is text as it is sent, and then bytes to send in base64. */
    private final List<Part> parts = new ArrayList<>();

    private final StringBuilder text = new StringBuilder();

    private record Part(byte[] text, byte[] bytes) {}

    private Base64Answer() {}

    static void send(Map<String, ?> document, Call call, HttpServletResponse response) throws IOException {
        Base64Answer answer = new Base64Answer();
        answer.add(document);
        answer.text.append('\n');
        answer.endPart(new byte[0]);
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        response.setContentLengthLong(answer.parts.stream()
                .mapToLong(part -> part.text.length + (part.bytes.length + 2L) / 3 * 4)
                .sum());
        OutputStream out = call.largeResponse().paced(response.getOutputStream());
        for (Part part : answer.parts) {
            out.write(part.text);
            for (int at = 0; at < part.bytes.length; at += SLICE_BYTES) {
                int end = Math.min(part.bytes.length, at + SLICE_BYTES);
                out.write(Base64Text.encode(Arrays.copyOfRange(part.bytes, at, end))
                        .getBytes(UTF_8));
            }
        }
    }

    private void add(@Nullable Object value) {
        String comma = "";
        if (value instanceof byte[] bytes) {
            text.append('"');
            endPart(bytes);
            text.append('"');
        } else if (value instanceof Map<?, ?> members) {
            text.append('{');
            for (Map.Entry<?, ?> member : members.entrySet()) {
                text.append(comma).append('"').append(member.getKey()).append("\":");
                add(member.getValue());
                comma = ",";
            }
            text.append('}');
        } else if (value instanceof List<?> items) {
            text.append('[');
            for (Object item : items) {
                text.append(comma);
                add(item);
                comma = ",";
            }
            text.append(']');
        } else {
            text.append(value == null ? "null" : Json.write(value));
        }
    }

    private void endPart(byte[] bytes) {
        parts.add(new Part(text.toString().getBytes(UTF_8), bytes));
        text.setLength(0);
    }
}
