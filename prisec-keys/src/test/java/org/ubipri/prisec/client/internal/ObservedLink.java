package org.ubipri.prisec.client.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkCipher;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** Stands between the clients and the service, where it shows each answer to the oracle and applies a {@link Sabotage}. */
final class ObservedLink {
    /** The answer to a READ. */
    record Granted(DeviceSecrets reader, LinkReply.Grant grant) {}

    boolean losesRenewals;

    private final Simulation home;
    private final Oracle oracle;
    private final Sabotage sabotage;
    private final Map<Long, DeviceSecrets> byNumber = new HashMap<>();
    private final Map<Long, LinkCipher> ciphers = new HashMap<>();
    private final Map<Long, List<Granted>> grants = new HashMap<>();

    ObservedLink(Simulation home, Oracle oracle, Sabotage sabotage) {
        this.home = home;
        this.oracle = oracle;
        this.sabotage = sabotage;
    }

    void add(DeviceSecrets secrets) {
        byNumber.put(secrets.number(), secrets);
        ciphers.put(secrets.number(), secrets.linkCipher());
    }

    List<Granted> grantsOf(long keyId) {
        return grants.getOrDefault(keyId, List.of());
    }

    /** For a frame without FRESH. */
    Optional<LinkService.Answer> answer(byte[] frame) {
        try {
            RequestHeader header = RequestHeader.parse(frame);
            LinkCipher cipher = ciphers.get(header.deviceNumber());
            String device = byNumber.get(header.deviceNumber()).device();
            LinkRequest request = LinkRequest.parse(cipher.openRequest(header, frame));
            if (losesRenewals && request.parts().stream().allMatch(LinkRequest.Renew.class::isInstance)) {
                return Optional.empty();
            }
            return Optional.ofNullable(ask(header, request))
                    .map(reply ->
                            new LinkService.Answer(device, header, () -> cipher.sealReply(header, reply.encode())));
        } catch (BadFrameException e) {
            throw new AssertionError("a client made a frame that cannot be read", e);
        }
    }

    /** Null if the service does not answer. */
    LinkReply ask(RequestHeader header, LinkRequest request) {
        DeviceSecrets asker = byNumber.get(header.deviceNumber());
        byte[] body = bodyOfAnswer(header, request);
        if (body == null) {
            return null;
        }
        LinkReply whole = LinkReply.parse(request, body);
        List<LinkReply> parts = whole instanceof LinkReply.Answers answers ? answers.parts() : List.of(whole);
        List<LinkReply> passedOn = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            LinkRequest asked = request.parts().get(i);
            oracle.checkHasNoOrigin(asked, body);
            LinkReply given = sabotage.inTheService.apply(exchange(asker, asked, parts.get(i)));
            oracle.checkAnswer(asker, asked, given);
            if (asked instanceof LinkRequest.Read read && given instanceof LinkReply.Grant grant) {
                grants.computeIfAbsent(read.keyId(), id -> new ArrayList<>()).add(new Granted(asker, grant));
            }
            passedOn.add(sabotage.inTheClient.apply(exchange(asker, asked, given)));
        }
        return whole instanceof LinkReply.Answers ? new LinkReply.Answers(passedOn) : passedOn.get(0);
    }

    private byte[] bodyOfAnswer(RequestHeader header, LinkRequest request) {
        LinkCipher cipher = ciphers.get(header.deviceNumber());
        sabotage.onRequest(header, byNumber);
        LinkService.Answer answer = home.service
                .answer(cipher.sealRequest(
                        header, sabotage.request.apply(request).encode()))
                .orElse(null);
        try {
            return answer == null ? null : cipher.openReply(header, answer.reply());
        } catch (BadFrameException e) {
            throw new AssertionError("the service made a frame that cannot be read", e);
        }
    }

    private Sabotage.Exchange exchange(DeviceSecrets asker, LinkRequest asked, LinkReply reply) {
        long keyId = 0;
        if (reply instanceof LinkReply.Grant grant) {
            keyId = grant.keyId();
        } else if (asked instanceof LinkRequest.Read read) {
            keyId = read.keyId();
        } else if (asked instanceof LinkRequest.Renew renew) {
            keyId = renew.keyId();
        }
        return new Sabotage.Exchange(asker, asked, reply, oracle.keys.get(keyId));
    }
}
