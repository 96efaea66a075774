package org.ubipri.prisec.coap.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.InMemoryMessageExchangeStore;
import org.eclipse.californium.core.network.KeyMID;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.SystemConfig;
import org.junit.jupiter.api.Test;

class MessageIdsTest {
    private static final InetSocketAddress PEER = new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);

    private final List<Integer> inUse = new ArrayList<>();
    private final MessageIds ids = new MessageIds(
            new InMemoryMessageExchangeStore(new Configuration(SystemConfig.DEFINITIONS, CoapConfig.DEFINITIONS)) {
                @Override
                public Exchange get(KeyMID id) {
                    return inUse.contains(id.getMID())
                            ? new Exchange(Request.newGet(), PEER, Exchange.Origin.LOCAL, Runnable::run)
                            : null;
                }
            });

    @Test
    void countRoundWithoutWaitingAndPassOverThoseInUse() {
        int first = ids.getNextMessageId(PEER);
        inUse.add(first);

        assertThat(IntStream.range(0, Message.MAX_MID)
                        .map(i -> ids.getNextMessageId(PEER))
                        .distinct()
                        .count())
                .isEqualTo(Message.MAX_MID);
        assertThat(ids.getNextMessageId(PEER)).isEqualTo((first + 1) & Message.MAX_MID);
    }

    @Test
    void newPeersAreStillServedWhenTheTableIsFullAndAnActiveOneCountsOn() {
        int last = ids.getNextMessageId(PEER);
        for (int port = 2; port < 40_000; port++) {
            ids.getNextMessageId(new InetSocketAddress(PEER.getAddress(), port));
            if (port % 10_000 == 0) {
                assertThat(ids.getNextMessageId(PEER)).isEqualTo(++last & Message.MAX_MID);
            }
        }
    }
}
