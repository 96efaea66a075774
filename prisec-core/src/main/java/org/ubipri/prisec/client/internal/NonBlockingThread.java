package org.ubipri.prisec.client.internal;

/** A thread that completes what others wait for, so that code running on it would wait for ever. */
public abstract class NonBlockingThread extends Thread {
    NonBlockingThread(String name) {
        super(name);
    }

    /** Throws on such a thread. It is called before every wait for the client. */
    public static void checkMayBlock() {
        if (currentThread() instanceof NonBlockingThread) {
            throw new IllegalStateException("a whenDone callback must not wait for the client; use another thread");
        }
    }
}
