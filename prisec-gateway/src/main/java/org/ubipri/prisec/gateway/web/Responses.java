package org.ubipri.prisec.gateway.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.spi.text.Json;

/** Responses. Each names its own type, so no Accept header can turn one into a failure. */
public final class Responses {
    public static final MediaType CSV = new MediaType("text", "csv", UTF_8);

    private Responses() {}

    public static ResponseEntity<byte[]> ok(Object document) {
        return json(ResponseEntity.ok(), document);
    }

    public static ResponseEntity<byte[]> saved(Saved saved, Object document) {
        return json(statusOf(saved), document);
    }

    public static ResponseEntity.BodyBuilder statusOf(Saved saved) {
        return ResponseEntity.status(saved == Saved.CREATED ? HttpStatus.CREATED : HttpStatus.OK);
    }

    public static ResponseEntity<byte[]> noContent() {
        return ResponseEntity.noContent().build();
    }

    public static ResponseEntity<byte[]> json(ResponseEntity.BodyBuilder response, Object document) {
        return text(response, MediaType.APPLICATION_JSON, Json.write(document) + "\n");
    }

    public static ResponseEntity<byte[]> text(ResponseEntity.BodyBuilder response, MediaType type, String text) {
        return response.contentType(type).body(text.getBytes(UTF_8));
    }
}
