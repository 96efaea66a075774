package org.ubipri.prisec.mqtt.spi.connection;

/** A receiver whose connection looks for messages that the broker has dropped. */
public record WatchedReceiver(Connection.Receiver receiver, DropDetector drops) implements Connection.Receiver {
    @Override
    public void receive(Connection.Arrival arrival) throws InterruptedException {
        receiver.receive(arrival);
    }
}
