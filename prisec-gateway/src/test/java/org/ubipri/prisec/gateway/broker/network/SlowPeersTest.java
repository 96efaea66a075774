package org.ubipri.prisec.gateway.broker.network;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultChannelId;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.RawMqtt;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;

/** What needs minutes to pass, or addresses that loopback lacks. */
class SlowPeersTest {
    private static final int MIB = 1 << 20;

    private final RefusedConnections refusals = new RefusedConnections();
    private final ConnectionLimits connections = new ConnectionLimits(8, refusals);
    private final NetworkLimits network =
            new NetworkLimits(DeviceLimits.DEFAULT, connections, new LargePacketBudget(5 * MIB / 2), refusals);

    @Test
    void ofAddressesWithAsManyConnectionsTheOldestLosesOne() {
        List<EmbeddedChannel> arrivals = new ArrayList<>();
        for (int host = 1; host <= 100; host++) {
            arrivals.add(arrive("192.0.2." + host));
        }

        assertThat(arrivals.stream().filter(EmbeddedChannel::isOpen)).isEqualTo(arrivals.subList(92, 100));
    }

    @Test
    void theAddressesOfOneIpv6NetworkCountAsOne() {
        EmbeddedChannel honest = arrive("192.0.2.1");

        for (int host = 1; host <= 100; host++) {
            arrive("2001:db8::" + host);
        }

        assertThat(honest.isOpen()).isTrue();
    }

    @Test
    void aTricklingPacketEndsOnlyWhenAnotherWaitsForItsRoom() {
        EmbeddedChannel slow = beginLargePacket("slow");
        beginLargePacket("other");
        trickle(slow, 100);
        assertThat(slow.isOpen()).isTrue();

        beginLargePacket("waiting");
        trickle(slow, 1);

        assertThat(slow.isOpen()).isFalse();
    }

    private EmbeddedChannel arrive(String address) {
        EmbeddedChannel channel = new EmbeddedChannel(DefaultChannelId.newInstance()) {
            @Override
            protected SocketAddress remoteAddress0() {
                return new InetSocketAddress(address, 1);
            }
        };
        connections.enter(channel);
        return channel;
    }

    private EmbeddedChannel beginLargePacket(String device) {
        EmbeddedChannel channel = new EmbeddedChannel();
        channel.freezeTime();
        InboundFlowControl flow = new InboundFlowControl(channel, network);
        channel.pipeline().addLast(flow);
        channel.writeInbound(Unpooled.wrappedBuffer(new byte[] {0x10, 1, 0}));
        flow.loggedIn(device);
        channel.writeInbound(Unpooled.wrappedBuffer(Arrays.copyOf(RawMqtt.packet(RawMqtt.PUBLISH, new byte[MIB]), 10)));
        return channel;
    }

    private static void trickle(EmbeddedChannel channel, int seconds) {
        for (int second = 0; second < seconds; second++) {
            channel.writeInbound(Unpooled.wrappedBuffer(new byte[1]));
            channel.advanceTimeBy(1, SECONDS);
            channel.runPendingTasks();
        }
    }
}
