package org.ubipri.prisec.mqtt.internal;

import java.util.function.Consumer;
import org.ubipri.prisec.spi.transport.Transport.Outcome;

/**
 * The application's own Paho client, of either version. Nothing here blocks or throws. Paho may report an outcome
 * twice, or never if the connection ends.
 */
public interface PahoClient {
    /** Called on Paho's one callback thread, with the same {@code message} for each filter that it matches. */
    @FunctionalInterface
    interface Listener {
        void arrived(String topic, byte[] payload, Object message) throws InterruptedException;
    }

    boolean isConnected();

    /** Whether Paho would send this topic, rather than drop the connection over it. */
    boolean carries(String topic);

    void publish(String topic, byte[] payload, boolean retained, Consumer<Outcome> done);

    /** Messages under the filter go to {@code listener}, and so not to the application's callback. */
    void subscribe(String filter, Listener listener, Consumer<Outcome> done);

    void unsubscribe(String filter, Consumer<Outcome> done);
}
