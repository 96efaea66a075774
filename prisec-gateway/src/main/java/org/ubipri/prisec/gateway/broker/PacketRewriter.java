package org.ubipri.prisec.gateway.broker;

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
import java.util.List;

/** Puts {@link ArtemisNames} into a client's packets, and steers their settings clear of what Artemis gets wrong. */
final class PacketRewriter {
    private static final int LONGEST_KEEP_ALIVE = 65_535;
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
                        header.isWillRetain(),
                        header.willQos(),
                        header.isWillFlag(),
                        header.isCleanSession(),
                        // 0 asks for no limit, and Artemis would take it for no time at all.
                        header.keepAliveTimeSeconds() == 0 ? LONGEST_KEEP_ALIVE : header.keepAliveTimeSeconds(),
                        connectProperties(header.properties())),
                new MqttConnectPayload(
                        clientId.isEmpty() ? "" : ArtemisNames.clientId(user, clientId),
                        willProperties(payload.willProperties()),
                        header.isWillFlag() ? ArtemisNames.topic(payload.willTopic()) : null,
                        payload.willMessageInBytes(),
                        user,
                        payload.passwordInBytes()));
    }

    /** Any packet after the CONNECT. */
    static MqttMessage incoming(MqttMessage packet, int mostBytes) {
        if (packet instanceof MqttPublishMessage publish) {
            return withTopic(
                    withRoom(publish, mostBytes),
                    ArtemisNames.topic(publish.variableHeader().topicName()));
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

    static MqttPublishMessage outgoing(MqttPublishMessage publish) {
        return withTopic(publish, ArtemisNames.original(publish.variableHeader().topicName()));
    }

    static MqttProperties without(MqttProperties properties, Integer... ids) {
        MqttProperties kept = new MqttProperties();
        properties.listAll().stream()
                .filter(property -> !List.of(ids).contains(property.propertyId()))
                .forEach(kept::add);
        return kept;
    }

    /** Artemis sizes its buffer by the header's length, and would copy a large payload again to add its properties. */
    private static MqttPublishMessage withRoom(MqttPublishMessage publish, int mostBytes) {
        MqttFixedHeader header = publish.fixedHeader();
        int length = header.remainingLength();
        if (length < Intake.LARGE_BYTES || length + ROOM_BYTES + Long.BYTES > mostBytes) {
            return publish;
        }
        return new MqttPublishMessage(
                new MqttFixedHeader(
                        header.messageType(),
                        header.isDup(),
                        header.qosLevel(),
                        header.isRetain(),
                        length + ROOM_BYTES),
                publish.variableHeader(),
                publish.payload());
    }

    private static MqttPublishMessage withTopic(MqttPublishMessage publish, String topic) {
        MqttPublishVariableHeader header = publish.variableHeader();
        return new MqttPublishMessage(
                publish.fixedHeader(),
                new MqttPublishVariableHeader(topic, header.packetId(), header.properties()),
                publish.payload());
    }

    private static MqttProperties connectProperties(MqttProperties asked) {
        // A delivery under an alias has no topic to check.
        MqttProperties properties =
                without(asked, MqttProperties.TOPIC_ALIAS_MAXIMUM, MqttProperties.SESSION_EXPIRY_INTERVAL);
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

    private static int number(MqttProperties properties, int id) {
        return properties.getProperty(id) instanceof IntegerProperty property ? property.value() : 0;
    }
}
