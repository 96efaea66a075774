package org.ubipri.prisec.gateway.devices;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;

/** How new credentials are shown. They are shown once, so a caller that offers a choice asks for both forms. */
enum CredentialsFormat {
    JSON,
    C,
    BOTH;

    private static final MediaType C_SOURCE = new MediaType("text", "x-c", UTF_8);

    static CredentialsFormat askedIn(Fields query) {
        return query.optionalParsed("format", name -> Names.find("format", name, List.of(values()), Map.of()))
                .orElse(JSON);
    }

    /** Call it in the transaction that issues them, so that a refusal leaves the earlier credentials in force. */
    ResponseEntity<byte[]> show(DeviceSecrets secrets) {
        return switch (this) {
            case JSON -> Responses.saved(Saved.CREATED, secrets.exposeAsDocument());
            case C -> {
                CHeader.obstacle(secrets).ifPresent(why -> {
                    throw new Problem(Problem.Code.NO_SUITE, why);
                });
                yield Responses.text(Responses.statusOf(Saved.CREATED), C_SOURCE, CHeader.expose(secrets) + "\n");
            }
            case BOTH -> {
                Resource document = new Resource();
                document.putAll(secrets.exposeAsDocument());
                yield Responses.saved(Saved.CREATED, document.with("cHeader", CHeader.expose(secrets) + "\n"));
            }
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
