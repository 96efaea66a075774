package org.ubipri.prisec.client.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The one thread that runs a {@link ClientSession}. It takes tasks in batches, so a busy client wakes it seldom. */
public final class SessionThread extends NonBlockingThread implements Executor {
    private static final long PAUSE_AFTER_FAULT_MILLIS = 100;

    public final ClientSession session;

    private final Object lock = new Object();
    private List<Runnable> tasks = new ArrayList<>();
    private boolean stopping;
    private long idleMillis;

    public SessionThread(String name, Function<Executor, ClientSession> newSession) {
        super(name);
        setDaemon(true);
        this.session = newSession.apply(this);
    }

    /** Drops the task once the thread is stopping. */
    @Override
    public void execute(Runnable task) {
        offer(task);
    }

    /** Returns whether the task is going to run. */
    public boolean offer(Runnable task) {
        synchronized (lock) {
            if (!stopping) {
                tasks.add(task);
                lock.notifyAll();
            }
            return !stopping;
        }
    }

    /** Tasks that were accepted still run, and then the session is closed. */
    public void stopSoon() {
        synchronized (lock) {
            stopping = true;
            lock.notifyAll();
        }
    }

    @Override
    public void run() {
        boolean last = false;
        while (!last) {
            List<Runnable> batch;
            synchronized (lock) {
                awaitWork();
                batch = tasks;
                tasks = new ArrayList<>();
                last = stopping;
            }
            Callbacks.runLogged(session::readClock);
            batch.forEach(Callbacks::runLogged);
            idleMillis = PAUSE_AFTER_FAULT_MILLIS;
            Callbacks.runLogged(last ? session::close : () -> idleMillis = session.advance());
        }
    }

    @SuppressWarnings("WaitNotInLoop") // waking early costs one idle step
    private void awaitWork() {
        try {
            if (tasks.isEmpty() && !stopping) {
                TimeUnit.MILLISECONDS.timedWait(lock, idleMillis);
            }
        } catch (InterruptedException e) {
            stopping = true;
        }
    }
}
