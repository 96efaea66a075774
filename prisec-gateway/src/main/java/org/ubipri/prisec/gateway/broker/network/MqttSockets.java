package org.ubipri.prisec.gateway.broker.network;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.net.InetSocketAddress;
import org.apache.activemq.artemis.core.remoting.impl.netty.NettyAcceptor;
import org.ubipri.prisec.InvalidInputException;

/**
 * The embedded broker's ports. Artemis would tell of a connection only once it had spoken MQTT, and until then keep
 * whatever it sent, an HTTP body of 2 GiB included. So connections are accepted here, and handed over behind an
 * {@link InboundFlowControl}. Each port takes MQTT as it is, and over WebSocket.
 */
public final class MqttSockets {
    private static final int SOCKET_BUFFER_BYTES = 1 << 20;
    private static final WriteBufferWaterMark BACKLOG = new WriteBufferWaterMark(32 << 10, 128 << 10);

    private final EventLoopGroup threads =
            new MultiThreadIoEventLoopGroup(new DefaultThreadFactory("prisec-broker", true), NioIoHandler.newFactory());
    private final ChannelGroup ports = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final NetworkLimits network;

    public MqttSockets(NetworkLimits network) {
        this.network = network;
    }

    /** Returns the port. */
    public int listen(InetSocketAddress bind, boolean tls, NettyAcceptor acceptor) {
        ChannelFuture binding = new ServerBootstrap()
                .group(threads)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.SO_RCVBUF, SOCKET_BUFFER_BYTES)
                .childOption(ChannelOption.SO_SNDBUF, SOCKET_BUFFER_BYTES)
                .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, BACKLOG)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) throws Exception {
                        if (tls) {
                            channel.pipeline().addLast(acceptor.getSslHandler(channel.alloc(), null, 0));
                        }
                        channel.pipeline()
                                .addLast(
                                        new WebSocketUpgrade(network),
                                        new SlicedWrites(),
                                        new InboundFlowControl(channel, network));
                        acceptor.transfer(channel);
                    }
                })
                .bind(bind)
                .awaitUninterruptibly();
        if (!binding.isSuccess()) {
            throw new InvalidInputException("cannot serve MQTT on " + bind.getHostString() + ":" + bind.getPort() + " ("
                    + binding.cause().getMessage() + "); stop what uses the port, or choose another with --mqtt-port");
        }
        ports.add(binding.channel());
        return ((InetSocketAddress) binding.channel().localAddress()).getPort();
    }

    public void stopListening() {
        ports.close().awaitUninterruptibly();
    }

    /** Ends every connection that is left. */
    public void close() {
        threads.shutdownGracefully(0, 3, SECONDS).awaitUninterruptibly();
    }
}
