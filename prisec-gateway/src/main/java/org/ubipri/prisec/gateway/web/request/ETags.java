package org.ubipri.prisec.gateway.web.request;

import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.spi.text.Json;

/** The tag of a channel, device or environment is a digest of its document, so it is the same on every replica. */
public final class ETags {
    private ETags() {}

    public static ResponseEntity<byte[]> ok(Map<String, ?> document) {
        return saved(Saved.UNCHANGED, document);
    }

    /** {@code document} must be as it is stored. */
    public static ResponseEntity<byte[]> saved(Saved saved, Map<String, ?> document) {
        return Responses.json(Responses.statusOf(saved).eTag(digestOf(document)), document);
    }

    /** Honours {@code If-Match}. Call it in the transaction, before the change. */
    public static void requireMatch(Call call, String what, Optional<? extends Map<String, ?>> stored) {
        if (call.header(HttpHeaders.IF_MATCH).isEmpty()) {
            return;
        }
        String digest = digestOf(stored.orElseThrow(() -> new Problem(
                Problem.Code.VERSION_MISMATCH,
                what + " has been deleted since you read it, or never existed; nothing was changed")));
        if (!call.matches(digest)) {
            throw new Problem(
                    Problem.Code.VERSION_MISMATCH,
                    what + " has changed since you read it; get it again and repeat your change");
        }
    }

    private static String digestOf(Map<String, ?> document) {
        return HexFormat.of().formatHex(Passwords.hash(Json.write(document)), 0, 16);
    }
}
