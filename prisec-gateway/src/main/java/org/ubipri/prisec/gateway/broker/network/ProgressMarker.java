package org.ubipri.prisec.gateway.broker.network;

import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.util.ReferenceCounted;

/**
 * A packet that tells when Artemis has dealt with all of a connection's packets before it. It is an AUTH, which Artemis
 * counts for the keep-alive, queues with the others, ignores and then releases.
 */
final class ProgressMarker extends MqttMessage implements ReferenceCounted {
    private static final MqttMessage AUTH = MqttMessageBuilders.auth().build();

    private final Runnable reached;

    /** {@code reached} runs on a thread of Artemis's, or never if the session ends first. */
    ProgressMarker(Runnable reached) {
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
    public ProgressMarker retain() {
        return this;
    }

    @Override
    public ProgressMarker retain(int increment) {
        return this;
    }

    @Override
    public ProgressMarker touch() {
        return this;
    }

    @Override
    public ProgressMarker touch(Object hint) {
        return this;
    }
}
