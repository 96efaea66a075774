package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.BASIC;

import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.FreshKey;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;

/** BATCH and FRESH as the key service answers them. */
class BatchesTest {
    private final Simulation home = new Simulation();
    private RawClient client;
    private long keyId;

    @BeforeEach
    void furnish() {
        home.channel("state", "state/#", "state", "");
        home.peers.remove(home.enter("node", BASIC));
        client = new RawClient(home, "node", Abilities.TAGS);
        keyId = ((LinkReply.Grant) client.write("state/a")).keyId();
    }

    @Test
    void eachPartHasItsOwnAnswerInOrder() {
        LinkRequest batch = new LinkRequest.Batch(List.of(read(), new LinkRequest.Renew(99, 255), renew()));

        assertThat(((LinkReply.Answers) client.ask(batch)).parts())
                .satisfiesExactly(
                        first -> assertThat(first).isInstanceOf(LinkReply.Grant.class),
                        second -> assertThat(second).isEqualTo(new LinkReply.Refused(Reason.UNKNOWN_KEY)),
                        third -> assertThat(third).isInstanceOf(LinkReply.Renewal.class));
    }

    @Test
    void answersThatWouldNotFitTheTransportAreBusy() {
        LinkRequest batch = new LinkRequest.Batch(Collections.nCopies(256, read()));
        LinkRequest fresh = FreshKey.generate().wrap(batch);

        assertThat(home.service.answer(client.frameOf(fresh)).orElseThrow().reply())
                .hasSizeBetween(800, 1024);
        assertThat(home.service
                        .answerOverMqtt(client.frameOf(fresh))
                        .orElseThrow()
                        .reply())
                .hasSizeBetween(3800, 4096);
        assertThat(((LinkReply.Answers) client.ask(batch)).parts())
                .hasSize(256)
                .endsWith(new LinkReply.Refused(Reason.BUSY))
                .first()
                .isInstanceOf(LinkReply.Grant.class);
    }

    @Test
    void onlyAFewRenewalsAreAnsweredAgain() {
        LinkRequest write = new LinkRequest.Write("state/a", 0, 255, Abilities.TAGS);

        assertThat(isAnsweredTwice(new LinkRequest.Batch(List.of(renew(), renew()))))
                .isTrue();
        assertThat(isAnsweredTwice(new LinkRequest.Batch(Collections.nCopies(200, renew()))))
                .isFalse();
        assertThat(isAnsweredTwice(new LinkRequest.Batch(List.of(renew(), read()))))
                .isFalse();
        assertThat(isAnsweredTwice(FreshKey.generate().wrap(write))).isFalse();
        assertThat(home.eventCodes(Event.Type.GRANT)).containsExactly("WRITE", "READ", "WRITE");
    }

    @Test
    void aFreshKeyThatHidesNothingGetsNoKey() {
        LinkRequest write = new LinkRequest.Write("state/a", 0, 255, Abilities.TAGS);

        assertThat(client.ask(new LinkRequest.Fresh(new byte[32], write)))
                .isEqualTo(new LinkReply.Refused(Reason.MALFORMED));
        assertThat(home.eventCodes(Event.Type.GRANT)).hasSize(1);
    }

    private boolean isAnsweredTwice(LinkRequest request) {
        byte[] frame = client.frameOf(request);
        assertThat(home.service.answer(frame)).isPresent();
        return home.service.answer(frame).isPresent();
    }

    private LinkRequest read() {
        return new LinkRequest.Read(keyId, Abilities.TAGS);
    }

    private LinkRequest renew() {
        return new LinkRequest.Renew(keyId, LinkRequest.UNKNOWN_BATTERY);
    }
}
