package org.ubipri.prisec.gateway.broker.network;

import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttConnectPayload;
import io.netty.handler.codec.mqtt.MqttConnectVariableHeader;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.IntegerProperty;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttPublishVariableHeader;
import io.netty.handler.codec.mqtt.MqttSubscribeMessage;
import io.netty.handler.codec.mqtt.MqttSubscribePayload;
import io.netty.handler.codec.mqtt.MqttTopicSubscription;
import io.netty.handler.codec.mqtt.MqttUnsubscribeMessage;
import io.netty.handler.codec.mqtt.MqttUnsubscribePayload;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTUtil;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.artemis.Publication;

/** Puts {@link ArtemisNames} into a client's packets, and changes the settings in them that Artemis gets wrong. */
public final class PacketRewriter {
    private static final int MAX_KEEP_ALIVE = 65_535;
    private static final int MAX_HEADER_BYTES = 5;
    private static final int NEVER = -1;
    private static final int ROOM_BYTES = 8192;

    private PacketRewriter() {}

    static MqttConnectMessage connect(MqttConnectMessage connect, String user, String clientId) {
        MqttConnectVariableHeader header = connect.variableHeader();
        MqttConnectPayload payload = connect.payload();
        return new MqttConnectMessage(
                connect.fixedHeader(),
                new MqttConnectVariableHeader(
                        header.name(),
                        header.version(),
                        header.hasUserName(),
                        header.hasPassword(),
                        false,
                        header.willQos(),
                        header.isWillFlag(),
                        header.isCleanSession(),
                        // 0 asks for no limit, and Artemis would take it for no time at all.
                        header.keepAliveTimeSeconds() == 0 ? MAX_KEEP_ALIVE : header.keepAliveTimeSeconds(),
                        connectProperties(header.properties())),
                new MqttConnectPayload(
                        clientId.isEmpty() ? "" : ArtemisNames.clientId(user, clientId),
                        willProperties(payload.willProperties()),
                        header.isWillFlag() ? ArtemisNames.WILLS.toString() : null,
                        payload.willMessageInBytes(),
                        user,
                        payload.passwordInBytes()));
    }

    /** Any packet after the CONNECT. */
    static MqttMessage incoming(MqttMessage packet, int maxBytes) {
        if (packet instanceof MqttPublishMessage publish) {
            return withoutTopic(publish, maxBytes);
        }
        if (packet instanceof MqttSubscribeMessage subscribe) {
            List<MqttTopicSubscription> filters = subscribe.payload().topicSubscriptions().stream()
                    .map(each -> new MqttTopicSubscription(ArtemisNames.filter(each.topicFilter()), each.option()))
                    .toList();
            return new MqttSubscribeMessage(
                    packet.fixedHeader(), subscribe.idAndPropertiesVariableHeader(), new MqttSubscribePayload(filters));
        }
        if (packet instanceof MqttUnsubscribeMessage unsubscribe) {
            List<String> filters = unsubscribe.payload().topics().stream()
                    .map(ArtemisNames::filter)
                    .toList();
            return new MqttUnsubscribeMessage(
                    packet.fixedHeader(),
                    unsubscribe.idAndPropertiesVariableHeader(),
                    new MqttUnsubscribePayload(filters));
        }
        return packet;
    }

    /** The queues of the subscriptions that are due the retained values. Ask just before Artemis makes them. */
    static List<String> queuesWantingRetained(
            MqttSubscribeMessage subscribe, String clientId, Predicate<String> exists) {
        Set<String> queues = new LinkedHashSet<>();
        for (MqttTopicSubscription each : subscribe.payload().topicSubscriptions()) {
            String filter = ArtemisNames.filter(each.topicFilter());
            String queue = ArtemisNames.queue(clientId, filter);
            boolean wanted = switch (each.option().retainHandling()) {
                case SEND_AT_SUBSCRIBE -> true;
                case SEND_AT_SUBSCRIBE_IF_NOT_YET_EXISTS -> !exists.test(queue);
                case DONT_SEND_AT_SUBSCRIBE -> false;
            };
            if (wanted && !ArtemisNames.isShared(filter)) {
                queues.add(queue);
            }
        }
        return List.copyOf(queues);
    }

    /** On the wire of MQTT 5, or a few bytes more. */
    static int sizeOf(MqttPublishMessage publish) {
        MqttPublishVariableHeader header = publish.variableHeader();
        // Artemis leaves out the two bytes of length before each string.
        int strings = 3
                + 2
                        * header.properties()
                                .getProperties(MqttProperties.USER_PROPERTY)
                                .size();
        return MAX_HEADER_BYTES
                + MQTTUtil.calculateRemainingLength(header.topicName(), header.properties(), publish.payload())
                + 2 * strings;
    }

    public static MqttProperties without(MqttProperties properties, Integer... ids) {
        MqttProperties kept = new MqttProperties();
        properties.listAll().stream()
                .filter(property -> !List.of(ids).contains(property.propertyId()))
                .forEach(kept::add);
        return kept;
    }

    private static MqttPublishMessage withoutTopic(MqttPublishMessage publish, int maxBytes) {
        MqttFixedHeader fixed = publish.fixedHeader();
        MqttPublishVariableHeader header = publish.variableHeader();
        MqttProperties properties = without(header.properties());
        properties.add(new Publication(header.topicName(), fixed.isRetain(), header.packetId()).asProperty());
        // Artemis sizes its buffer by the header's length, and would copy a large payload again to add its properties.
        int length = fixed.remainingLength();
        boolean needsRoom = length >= InboundFlowControl.LARGE_BYTES && length + ROOM_BYTES + Long.BYTES <= maxBytes;
        return new MqttPublishMessage(
                new MqttFixedHeader(
                        fixed.messageType(),
                        fixed.isDup(),
                        fixed.qosLevel(),
                        false,
                        length + (needsRoom ? ROOM_BYTES : 0)),
                new MqttPublishVariableHeader(ArtemisNames.PUBLICATIONS.toString(), header.packetId(), properties),
                publish.payload());
    }

    private static MqttProperties connectProperties(MqttProperties asked) {
        // Artemis does not know the topic of a delivery, which an alias would stand for and the size depends on.
        MqttProperties properties = without(
                asked,
                MqttProperties.TOPIC_ALIAS_MAXIMUM,
                MqttProperties.MAXIMUM_PACKET_SIZE,
                MqttProperties.SESSION_EXPIRY_INTERVAL);
        int expiry = number(asked, MqttProperties.SESSION_EXPIRY_INTERVAL);
        // Artemis counts it in 32 bits of milliseconds, and would end a longer session at once.
        boolean tooLong = expiry < 0 || expiry > Integer.MAX_VALUE / 1000;
        properties.add(new IntegerProperty(MqttProperties.SESSION_EXPIRY_INTERVAL, tooLong ? NEVER : expiry));
        return properties;
    }

    /** Without a delay, Artemis keeps the will of a persistent MQTT 5 session until the session ends. */
    private static MqttProperties willProperties(MqttProperties asked) {
        MqttProperties properties = without(asked, MqttProperties.WILL_DELAY_INTERVAL);
        int delay = number(asked, MqttProperties.WILL_DELAY_INTERVAL);
        properties.add(new IntegerProperty(MqttProperties.WILL_DELAY_INTERVAL, delay == 0 ? 1 : delay));
        return properties;
    }

    static int number(MqttProperties properties, int id) {
        return properties.getProperty(id) instanceof IntegerProperty property ? property.value() : 0;
    }
}
