package org.ubipri.prisec.client.internal;

import java.util.List;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.ProofKeys;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.suite.Suite;

/** A device that speaks the link by hand, so that it can be old, small or dishonest. */
final class RawClient {
    private final Simulation simulation;
    private final DeviceSecrets secrets;
    private final Abilities abilities;
    private final Declaration declaration;
    private final long run;
    private long sequence;

    RawClient(Simulation simulation, String device, Abilities abilities) {
        this(simulation, device, abilities, Declaration.NONE, 7);
    }

    RawClient(Simulation simulation, String device, Abilities abilities, Declaration declaration, long run) {
        this.simulation = simulation;
        this.secrets = simulation.secrets.get(device);
        this.abilities = abilities;
        this.declaration = declaration;
        this.run = run;
    }

    static long bitsOf(List<Suite> suites) {
        return suites.stream().mapToLong(suite -> 1L << (suite.id() - 1)).sum();
    }

    byte[] frameOf(LinkRequest request) {
        return secrets.linkCipher().sealRequest(new RequestHeader(secrets.number(), run, sequence++), request.encode());
    }

    LinkReply ask(LinkRequest request) {
        LinkService.Answer answer = simulation.service.answer(frameOf(request)).orElseThrow();
        try {
            return LinkReply.parse(request, secrets.linkCipher().openReply(answer.request(), answer.reply()));
        } catch (BadFrameException e) {
            throw new AssertionError("the reply does not open", e);
        }
    }

    LinkReply write(String topic) {
        return ask(new LinkRequest.Write(topic, 4, LinkRequest.UNKNOWN_BATTERY, abilities, declaration));
    }

    LinkReply listen(String filter) {
        return ask(new LinkRequest.Listen(filter, abilities, declaration));
    }

    LinkReply read(long keyId) {
        return ask(new LinkRequest.Read(keyId, abilities, declaration));
    }

    ProofKeys proofKeysOf(long keyId) {
        return ((LinkReply.Grant) read(keyId)).proving().keys();
    }

    /** The best that a reader can do: the message's tag is right, and the proof has the right length. */
    byte[] forge(long keyId, String topic, long counter) {
        LinkReply.Grant grant = (LinkReply.Grant) read(keyId);
        ProofKeys guessed = ProofKeys.ofWriter(grant.proving().keys().proof(), grant.key());
        return new MessageCipher(keyId, grant.suite(), grant.key(), guessed)
                .seal(MessageType.LIVE, counter, 0, topic, MessageCipher.NO_BINDING, Simulation.bytes("forged"));
    }
}
