package org.ubipri.prisec.client.spi;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.CredentialSecrets;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.internal.ClientSession;
import org.ubipri.prisec.client.internal.OutgoingMessage;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.transport.Transport;

/**
 * A writer with no thread of its own, so that one thread can run a thousand. Nothing happens until {@link #poll} is called.
 * It puts no bound on its backlog, and checks neither topics nor sizes.
 */
public final class PolledWriter {
    private final Queue<Runnable> events = new ConcurrentLinkedQueue<>();
    private final ClientSession session;

    /** The transport must be connected already. */
    public PolledWriter(Credentials credentials, Transport transport) {
        session = new ClientSession(
                CredentialSecrets.of(credentials), ClientOptions.defaults(), transport, events::add, Runnable::run);
    }

    /** For any thread. */
    public Delivery publishAsync(String topic, byte[] payload) {
        OutgoingMessage message = new OutgoingMessage(topic, payload, MessageType.LIVE);
        events.add(() -> session.writer.add(message));
        return message.outcome;
    }

    /** Takes a frame from the key service. For any thread. */
    public void linkFrame(byte[] frame) {
        events.add(() -> session.onLinkFrame(frame));
    }

    /** Does all that is due. Call it after each event and several times a second, always on the same thread. */
    public void poll() {
        session.readClock();
        do {
            while (!events.isEmpty()) {
                events.remove().run();
            }
            session.advance();
        } while (!events.isEmpty());
    }
}
