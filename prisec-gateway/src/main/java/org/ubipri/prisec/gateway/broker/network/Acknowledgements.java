package org.ubipri.prisec.gateway.broker.network;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttPubAckMessage;
import io.netty.handler.codec.mqtt.MqttReasonCodes.PubAck;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.broker.artemis.Publication;

/** Keeps the PUBACKs and PUBRECs of one connection in order, and puts the reason into those that refuse. Thread-safe. */
public final class Acknowledgements {
    private final Map<Integer, PubAck> refusals = new ConcurrentHashMap<>();
    private CompletableFuture<Void> allStored = CompletableFuture.completedFuture(null);

    /** Runs {@code then} once this publication is stored, and after it has for each earlier one. It is given a failure. */
    public synchronized void whenStored(CompletableFuture<Void> stored, Consumer<@Nullable Throwable> then) {
        allStored = CompletableFuture.allOf(allStored, stored).whenComplete((done, failure) -> then.accept(failure));
    }

    public void refuse(Publication publication, PubAck reason) {
        if (publication.packetId() > 0) {
            refusals.put(publication.packetId(), reason);
        }
    }

    /**
     * What to send in place of Artemis's answer, or null if the client can only be disconnected. MQTT 3.1.1 has no way to
     * refuse, and a client must not believe that a value is retained when it is not.
     *
     * @param readsReasons MQTT 5 clients do, and PRISEC's own on either version
     */
    @Nullable
    Object answer(MqttPubAckMessage usual, boolean readsReasons) {
        MqttMessageType type = usual.fixedHeader().messageType();
        int packetId = usual.variableHeader().messageId();
        PubAck reason =
                type == MqttMessageType.PUBACK || type == MqttMessageType.PUBREC ? refusals.remove(packetId) : null;
        if (reason == null) {
            return usual;
        }
        if (readsReasons) {
            // The encoder would leave the reason out on MQTT 3.1.1.
            return Unpooled.buffer(5)
                    .writeByte(type.value() << 4)
                    .writeByte(3)
                    .writeShort(packetId)
                    .writeByte(reason.byteValue());
        }
        return reason == PubAck.QUOTA_EXCEEDED ? null : usual;
    }
}
