package org.ubipri.prisec.spi.transport;

import java.util.OptionalLong;
import org.ubipri.prisec.PrisecException;

/** Where a {@link Transport} hands over what happens. Any thread may call it. */
public interface TransportListener {
    /** A reply or a hint, or junk that came the same way. Never blocks. */
    void linkFrame(byte[] frame);

    /** The gateway refused this request without a sealed reply: CoAP's 4.01. Never blocks. */
    void requestUnauthorized(byte[] request);

    /**
     * Blocks while the backlog is full, so never call it on a thread that replies arrive on. {@code acknowledge} runs
     * once the message has been handled or rejected, and not at all if the client closes first.
     */
    void message(String topic, byte[] envelope, Runnable acknowledge) throws InterruptedException;

    /** As {@link #message}, for a persistent session, whose messages wait for their handlers. */
    void keptMessage(String topic, byte[] envelope, Receipt receipt) throws InterruptedException;

    /**
     * Messages under a filter, or on one topic, will never arrive. The application is told, with their number if it is
     * known. Never blocks.
     */
    void missed(String filter, OptionalLong count);

    /** Hints may have been missed: the client renews its keys, and repeats each LISTEN. Never blocks. */
    void reconnected();

    /** The broker no longer takes the login. The transport keeps trying. Never blocks. */
    void loginRefused();

    /** The broker will not carry requests, so what waits for a first reply fails with this. Never blocks. */
    void requestsRefused(PrisecException failure);

    /** The broker refuses a filter. The client subscribes again after a while. Never blocks. */
    void subscriptionRefused(String filter, PrisecException failure);

    /** Another client keeps taking the connection that has this filter, and may get its messages. Never blocks. */
    void takenOver(String filter);

    /** Asks for a fresh LISTEN of one filter, to keep or restore its registration. Never blocks. */
    void listenAgain(String filter);

    /**
     * Seals a will, blocking until there is a key. {@code outdated} runs when it should be sealed again: its key was
     * withdrawn, or after a failure the device's rights changed. It must not block.
     *
     * @throws PrisecException if there is none to be had
     */
    byte[] sealWill(String topic, byte[] payload, Runnable outdated);
}
