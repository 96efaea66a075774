package org.ubipri.prisec.bench.network;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.ubipri.prisec.bench.network.CoapClients.Post;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.FreshKey;
import org.ubipri.prisec.spi.protocol.LinkCipher;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** One run of a device on its link. It opens every reply, and a refusal ends the benchmark. */
final class LinkRequester {
    static final int PAYLOAD_BYTES = 64;

    private static final List<String> LINK = List.of("link");
    private static final FreshKey FRESH = FreshKey.generate();
    private static final int SHORTEST_GRANT_BYTES = 48;

    private final String topic;
    private final DeviceSecrets secrets;
    private final LinkCipher cipher;
    private final long run = ThreadLocalRandom.current().nextLong();
    private long sequence;

    LinkRequester(int device) {
        this(SeededSite.secretsOf(device), SeededSite.topicOf(device));
    }

    LinkRequester(DeviceSecrets secrets, String topic) {
        this.topic = topic;
        this.secrets = secrets;
        this.cipher = secrets.linkCipher();
    }

    Post write(Consumer<LinkReply.Grant> granted) {
        return ask(writeRequest(), reply -> granted.accept((LinkReply.Grant) reply));
    }

    /** The sealed answer stays closed, to leave the processor to the gateway. */
    Post writeInFresh() {
        return ask(FRESH.wrap(writeRequest()), reply -> {
            if (((LinkReply.Sealed) reply).ciphertext().length < SHORTEST_GRANT_BYTES) {
                throw new IllegalStateException("a WRITE was refused");
            }
        });
    }

    Post renewAll(List<Long> keyIds) {
        List<LinkRequest> parts = keyIds.stream()
                .<LinkRequest>map(keyId -> new LinkRequest.Renew(keyId, LinkRequest.UNKNOWN_BATTERY))
                .toList();
        return ask(new LinkRequest.Batch(parts), reply -> {
            if (!((LinkReply.Answers) reply).parts().stream().allMatch(LinkReply.Renewal.class::isInstance)) {
                throw new IllegalStateException("a renewal was refused: " + reply);
            }
        });
    }

    Post renew(long keyId) {
        return renew(keyId, renewal -> {});
    }

    Post renew(long keyId, Consumer<LinkReply.Renewal> renewed) {
        return ask(
                new LinkRequest.Renew(keyId, LinkRequest.UNKNOWN_BATTERY),
                reply -> renewed.accept((LinkReply.Renewal) reply));
    }

    Post read(long keyId) {
        return ask(new LinkRequest.Read(keyId, Abilities.TAGS_AND_SIGNATURES), reply -> {});
    }

    Post listen(String filter) {
        return ask(new LinkRequest.Listen(filter, Abilities.TAGS_AND_SIGNATURES), reply -> {});
    }

    private LinkRequest.Write writeRequest() {
        return new LinkRequest.Write(topic, PAYLOAD_BYTES, LinkRequest.UNKNOWN_BATTERY, Abilities.TAGS_AND_SIGNATURES);
    }

    private Post ask(LinkRequest request, Consumer<LinkReply> allowed) {
        RequestHeader header = new RequestHeader(secrets.number(), run, sequence++);
        return new Post(LINK, cipher.sealRequest(header, request.encode()), frame -> {
            try {
                LinkReply reply = LinkReply.parse(request, cipher.openReply(header, frame));
                if (reply instanceof LinkReply.Refused) {
                    throw new IllegalStateException(request + " got " + reply);
                }
                allowed.accept(reply);
            } catch (BadFrameException e) {
                throw new IllegalStateException("the reply to " + request + " does not open", e);
            }
        });
    }
}
