package org.ubipri.prisec.keys.internal.link;

import java.util.Arrays;
import java.util.function.Supplier;
import org.ubipri.prisec.keys.internal.link.CipherPool.LinkKeys;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** A request whose tag is right under credentials that were current in its transaction. */
public record AuthenticRequest(LinkState link, LinkKeys keys, RequestHeader header, byte[] body, CipherPool ciphers) {
    private static final int REPORT = 5;

    public boolean isReport() {
        return body.length > 0 && body[0] == REPORT;
    }

    /** The payload of a REPORT. */
    public byte[] reading() {
        return Arrays.copyOfRange(body, 1, body.length);
    }

    public LinkService.Answer answer(Supplier<LinkReply> reply) {
        return new LinkService.Answer(
                link.device(),
                header,
                () -> ciphers.sealReply(keys, header, reply.get().encode()));
    }
}
