package org.ubipri.prisec.gateway.broker.client;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.memory.MemoryBudget;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.DropDetector;

/** Reads a large packet from the broker only once the {@link MemoryBudget} has room. The receiver must wait for no peer. */
record BudgetedReceiver(Connection.Receiver receiver) implements Connection.Receiver {
    /** The packet, and its payload. */
    private static final int COPIES = 2;

    @Override
    public Runnable roomFor(int packetBytes) throws InterruptedException {
        return packetBytes < MemoryBudget.LARGE_BYTES
                ? () -> {}
                : MemoryBudget.OF_THIS_PROCESS.outgoing().take((long) COPIES * packetBytes)::close;
    }

    @Override
    public @Nullable DropDetector drops() {
        return receiver.drops();
    }

    @Override
    public void receive(Connection.Arrival arrival) throws InterruptedException {
        receiver.receive(arrival);
    }
}
