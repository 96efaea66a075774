package org.ubipri.prisec.gateway.broker;

import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.util.ReferenceCounted;

/**
 * Tells when Artemis has dealt with a connection's packets up to here. It is an AUTH, which Artemis takes for a sign of
 * life, queues with the others, ignores and then releases.
 */
final class Marker extends MqttMessage implements ReferenceCounted {
    private static final MqttMessage AUTH = MqttMessageBuilders.auth().build();

    private final Runnable reached;

    /** {@code reached} runs on a thread of Artemis's, or never if the session ends first. */
    Marker(Runnable reached) {
        super(AUTH.fixedHeader(), AUTH.variableHeader());
        this.reached = reached;
    }

    @Override
    public boolean release() {
        reached.run();
        return true;
    }

    @Override
    public boolean release(int decrement) {
        return release();
    }

    @Override
    public int refCnt() {
        return 1;
    }

    @Override
    public Marker retain() {
        return this;
    }

    @Override
    public Marker retain(int increment) {
        return this;
    }

    @Override
    public Marker touch() {
        return this;
    }

    @Override
    public Marker touch(Object hint) {
        return this;
    }
}
