package org.ubipri.prisec.gateway.broker.network;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageIdVariableHeader;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttPubAckMessage;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttReasonCodeAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttReasonCodes;
import io.netty.handler.codec.mqtt.MqttSubscribeMessage;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.netty.util.AttributeKey;
import io.netty.util.ReferenceCountUtil;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.activemq.artemis.core.io.IOCriticalErrorListener;
import org.apache.activemq.artemis.core.remoting.impl.netty.NettyConnection;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.artemis.Publication;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.spi.topics.LinkTopics;

/**
 * One MQTT client's connection, between the decoder and Artemis. It knows who logged in, enforces the payload limit,
 * and translates names. It runs on the network thread, so what needs the key service is left to {@code BrokerRights}.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the pipeline.
public final class ClientConnection extends ChannelDuplexHandler {
    private static final AttributeKey<ClientConnection> KEY = AttributeKey.valueOf(ClientConnection.class, "client");
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

    /** Artemis answers a packet that no client may send by ending the session, after those before it. */
    private static final MqttMessage END_SESSION = MqttMessage.PINGRESP;

    private final Channel channel;
    private final NetworkLimits network;
    private final Predicate<String> queueExists;
    private final Acknowledgements acknowledgements = new Acknowledgements();
    private final PayloadSplicer splicer = new PayloadSplicer();
    private volatile @Nullable ChannelHandlerContext context;
    private volatile String user = "";
    private volatile byte[] passwordHash = {};
    private volatile boolean loggedOut;
    private volatile @Nullable String session;
    private volatile @Nullable Publication will;
    private volatile List<String> awaitingRetained = List.of();
    private volatile int largestPacket;
    private volatile boolean mqtt5;
    private @Nullable String assignedId;
    private boolean isLink;
    private volatile boolean admitted;
    private volatile long lastReadAt;
    private boolean ending;
    private boolean readAPacket;

    private ClientConnection(Channel channel, NetworkLimits network, Predicate<String> queueExists) {
        this.channel = channel;
        this.network = network;
        this.queueExists = queueExists;
    }

    public static void install(
            RemotingConnection connection,
            NetworkLimits network,
            Predicate<String> queueExists,
            IOCriticalErrorListener failures) {
        Channel channel = channelOf(connection);
        ClientConnection client = new ClientConnection(channel, network, queueExists);
        channel.attr(KEY).set(client);
        // Otherwise the end of the stream overtakes the last packets, and they are lost.
        channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        ChannelPipeline pipeline = channel.pipeline();
        pipeline.replace(MqttDecoder.class, "decoder", new MqttDecoder(network.packetBytes(), 1024));
        pipeline.addAfter("decoder", "client", client);
        pipeline.addAfter("client", "failures", new DiskFailureGuard(failures));
        pipeline.addBefore(pipeline.context(MqttEncoder.class).name(), "splicer", client.splicer);
    }

    /** Null only while a connection is being set up. */
    public static @Nullable ClientConnection of(RemotingConnection connection) {
        return channelOf(connection).attr(KEY).get();
    }

    private static Channel channelOf(RemotingConnection connection) {
        return ((NettyConnection) connection.getTransportConnection()).getChannel();
    }

    /** The name that the client logged in with, or is logging in with. */
    public String user() {
        return user;
    }

    /** The client's IP address. */
    public String host() {
        return ((InetSocketAddress) channel.remoteAddress()).getAddress().getHostAddress();
    }

    /** As Artemis knows it. */
    public String clientId() {
        return requireNonNull(session);
    }

    public boolean speaksMqtt5() {
        return mqtt5;
    }

    /** Null if the client left none, or has withdrawn it. Artemis may still have an earlier connection's. */
    public @Nullable Publication will() {
        return will;
    }

    public Acknowledgements acknowledgements() {
        return acknowledgements;
    }

    /** Those of the SUBSCRIBE that Artemis is answering. */
    public List<String> queuesAwaitingRetained() {
        return awaitingRetained;
    }

    /** When the client last sent anything, if it is a device that has logged in and is still connected. */
    public OptionalLong lastHeardFromDevice() {
        return admitted && !loggedOut && channel.isActive() && !user.equals(ArtemisNames.GATEWAY)
                ? OptionalLong.of(lastReadAt)
                : OptionalLong.empty();
    }

    /** Call it before the password is checked, so that no rotation can fall between the two. */
    public void notePassword(String password) {
        passwordHash = Passwords.hash(password);
    }

    public boolean hasPassword(byte[] hash) {
        return Arrays.equals(passwordHash, hash);
    }

    public boolean isLoggedOut() {
        return loggedOut;
    }

    public void logOut() {
        loggedOut = true;
        closeConnection();
    }

    public void closeConnection() {
        channel.close();
    }

    /**
     * Artemis would first wait for its journal, on whichever thread it is on, and so let messages pass each other.
     * Returns false, and releases the packet, if it is larger than the client takes.
     */
    public boolean deliver(MqttPublishMessage publish) {
        if (largestPacket != 0 && PacketRewriter.sizeOf(publish) > Integer.toUnsignedLong(largestPacket)) {
            publish.release();
            return false;
        }
        channel.writeAndFlush(publish, channel.voidPromise());
        return true;
    }

    /** Acknowledges, for the client, a delivery that was withheld from it. */
    public void acknowledge(int packetId) {
        MqttFixedHeader header = new MqttFixedHeader(MqttMessageType.PUBACK, false, MqttQoS.AT_MOST_ONCE, false, 2);
        requireNonNull(context)
                .fireChannelRead(new MqttPubAckMessage(header, MqttMessageIdVariableHeader.from(packetId)));
    }

    @Override
    public void handlerAdded(ChannelHandlerContext ctx) {
        context = ctx;
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        MqttMessage packet = (MqttMessage) message;
        readAPacket = true;
        if (ending) {
            ReferenceCountUtil.release(packet);
        } else if (packet.decoderResult().isFailure()) {
            ctx.fireChannelRead(packet);
        } else if (admitted) {
            pass(ctx, packet);
        } else if (session == null && packet instanceof MqttConnectMessage connect && hasRoomForWill(connect)) {
            ctx.fireChannelRead(acceptConnect(connect));
        } else {
            ReferenceCountUtil.release(packet);
            closeConnection();
        }
    }

    private boolean hasRoomForWill(MqttConnectMessage connect) {
        boolean fits = !connect.variableHeader().isWillFlag()
                || connect.payload().willMessageInBytes().length
                        <= network.limits().envelopeBytes();
        if (!fits) {
            network.refusals().count(RefusedConnections.Cause.TOO_LARGE);
        }
        return fits;
    }

    private MqttConnectMessage acceptConnect(MqttConnectMessage connect) {
        String name = connect.payload().userName();
        user = name != null && (Ids.isValid(name) || name.equals(ArtemisNames.GATEWAY)) ? name : "?";
        String clientId = connect.payload().clientIdentifier();
        if (clientId.isEmpty() && connect.variableHeader().isCleanSession()) {
            clientId = UUID.randomUUID().toString();
            assignedId = clientId;
        }
        isLink = clientId.contains(BrokerSession.LINK_PREFIX)
                && connect.variableHeader().isCleanSession();
        mqtt5 = connect.variableHeader().version() == MqttVersion.MQTT_5.protocolLevel();
        session = ArtemisNames.clientId(user, clientId);
        largestPacket =
                PacketRewriter.number(connect.variableHeader().properties(), MqttProperties.MAXIMUM_PACKET_SIZE);
        if (connect.variableHeader().isWillFlag()) {
            will = new Publication(
                    connect.payload().willTopic(), connect.variableHeader().isWillRetain(), 0);
        }
        return PacketRewriter.connect(connect, user, clientId);
    }

    private void pass(ChannelHandlerContext ctx, MqttMessage packet) {
        MqttMessageType type = packet.fixedHeader().messageType();
        if (packet instanceof MqttPublishMessage publish && isTooLarge(publish)) {
            publish.release();
            refuseAsTooLarge(ctx);
        } else if (type == MqttMessageType.CONNECT
                || (type == MqttMessageType.DISCONNECT && !isNormalDisconnect(packet))) {
            ctx.fireChannelRead(END_SESSION);
        } else {
            if (packet instanceof MqttSubscribeMessage subscribe) {
                ctx.fireChannelRead(new ProgressMarker(() ->
                        awaitingRetained = PacketRewriter.queuesWantingRetained(subscribe, clientId(), queueExists)));
            }
            ctx.fireChannelRead(PacketRewriter.incoming(packet, network.packetBytes()));
        }
    }

    /** The limit may be set lower than the longest frame on a link. */
    private boolean isTooLarge(MqttPublishMessage publish) {
        int bytes = publish.payload().readableBytes();
        return bytes > network.limits().envelopeBytes()
                && (bytes > RequestHeader.MAX_FRAME_BYTES
                        || !LinkTopics.ALL.matches(publish.variableHeader().topicName()));
    }

    /** Once the packets before it have been dealt with. MQTT 3.1.1 has no way to give the reason, so the log does. */
    private void refuseAsTooLarge(ChannelHandlerContext ctx) {
        ending = true;
        String why = network.limits().describePayload();
        network.refusals().count(RefusedConnections.Cause.TOO_LARGE);
        LOG.warn("Disconnecting {}: {}", user, why);
        MqttProperties reason = new MqttProperties();
        reason.add(new MqttProperties.StringProperty(MqttProperties.REASON_STRING, why));
        ctx.fireChannelRead(new ProgressMarker(() -> {
            if (mqtt5) {
                ctx.writeAndFlush(MqttMessageBuilders.disconnect()
                        .reasonCode(MqttReasonCodes.Disconnect.PACKET_TOO_LARGE.byteValue())
                        .properties(reason)
                        .build());
            }
            ctx.fireChannelRead(END_SESSION);
        }));
    }

    /** Drops the will at once: Artemis would keep it for the session's next connection, or lose a race to a reset. */
    private boolean isNormalDisconnect(MqttMessage disconnect) {
        if (disconnect.variableHeader() instanceof MqttReasonCodeAndPropertiesVariableHeader why
                && why.reasonCode() != 0) {
            return false;
        }
        will = null;
        return true;
    }

    /** Artemis counts only whole packets as signs of life. It ignores an AUTH, so that stands for part of a long one. */
    @Override
    public void channelReadComplete(ChannelHandlerContext ctx) {
        if (admitted && !readAPacket) {
            ctx.fireChannelRead(MqttMessageBuilders.auth().build());
        }
        readAPacket = false;
        lastReadAt = System.currentTimeMillis();
        ctx.fireChannelReadComplete();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            if (session == null) {
                closeConnection();
            } else {
                channelRead(ctx, END_SESSION);
            }
        } else if (event == InboundFlowControl.Event.TOO_LARGE && !ending) {
            refuseAsTooLarge(ctx);
        }
        ctx.fireUserEventTriggered(event);
    }

    @Override
    public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
        if (message instanceof MqttPublishMessage publish) {
            boolean large = publish.payload().readableBytes() >= InboundFlowControl.LARGE_BYTES;
            ctx.write(large ? splicer.takePayload(publish) : publish, promise);
        } else if (message instanceof MqttPubAckMessage usual) {
            Object answer = acknowledgements.answer(usual, mqtt5 || isLink || user.equals(ArtemisNames.GATEWAY));
            if (answer == null) {
                closeConnection();
            } else {
                ctx.write(answer, promise);
            }
        } else if (message instanceof MqttConnAckMessage connack
                && connack.variableHeader().connectReturnCode() == MqttConnectReturnCode.CONNECTION_ACCEPTED) {
            ctx.write(amended(connack), promise);
            admit();
        } else {
            if (message instanceof MqttConnAckMessage) {
                network.refusals().count(RefusedConnections.Cause.LOGIN);
            }
            ctx.write(message, promise);
        }
    }

    private void admit() {
        admitted = true;
        // The handlers are gone if the connection has closed meanwhile.
        InboundFlowControl flow = channel.pipeline().get(InboundFlowControl.class);
        if (flow != null) {
            flow.loggedIn(user.equals(ArtemisNames.GATEWAY) ? null : user);
        }
    }

    /**
     * Gives a client the id that was assigned to it. On a link, "session present" tells a PRISEC client which broker
     * this is; see {@link BrokerSession#LINK_PREFIX}.
     */
    private MqttConnAckMessage amended(MqttConnAckMessage connack) {
        if (!isLink && assignedId == null) {
            return connack;
        }
        MqttProperties properties =
                PacketRewriter.without(connack.variableHeader().properties());
        if (assignedId != null) {
            properties.add(new MqttProperties.StringProperty(MqttProperties.ASSIGNED_CLIENT_IDENTIFIER, assignedId));
        }
        return MqttMessageBuilders.connAck()
                .returnCode(MqttConnectReturnCode.CONNECTION_ACCEPTED)
                .sessionPresent(isLink)
                .properties(properties)
                .build();
    }
}
