package org.ubipri.prisec.spi.transport;

/** Tells a transport what became of a persistent session's message. Any thread may call it, and nothing blocks. */
public interface Receipt {
    /** The message has been handled or rejected. */
    void acknowledge();

    /** It has no handler yet. The transport acknowledges it early if it would otherwise hold up the others. */
    void postpone();

    /** It has a handler after all, so it is no longer to be acknowledged early. */
    void resume();

    /** Whether the broker has been told to forget it. */
    boolean isAcknowledged();
}
