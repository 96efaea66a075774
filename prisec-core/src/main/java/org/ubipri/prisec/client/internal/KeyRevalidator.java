package org.ubipri.prisec.client.internal;

import java.util.Iterator;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.keys.LeasedKey;
import org.ubipri.prisec.client.internal.keys.LinkClient;

/** Decides, on the session's thread, about messages whose keys came into doubt while they waited for a handler. */
public final class KeyRevalidator {
    private final LinkClient link;
    private final LongSupplier clock;
    private final Executor session;
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private volatile boolean closed;

    private record Request(LeasedKey key, long arrivedAt, Promise<Optional<Reason>> answer) {}

    KeyRevalidator(LinkClient link, LongSupplier clock, Executor session) {
        this.link = link;
        this.clock = clock;
        this.session = session;
    }

    /** For any thread. */
    long now() {
        return clock.getAsLong();
    }

    /** For any thread but the session's. */
    Optional<Reason> await(LeasedKey key, long arrivedAt) {
        Request request = new Request(key, arrivedAt, new Promise<>());
        requests.add(request);
        if (closed) {
            close();
        }
        session.execute(this::pump);
        return request.answer().get();
    }

    boolean isWaiting() {
        return !requests.isEmpty();
    }

    void pump() {
        Iterator<Request> open = requests.iterator();
        while (open.hasNext()) {
            if (isAnswered(open.next())) {
                open.remove();
            }
        }
    }

    /** For any thread. */
    public void close() {
        closed = true;
        for (Request request = requests.poll(); request != null; request = requests.poll()) {
            request.answer().fail(Reason.CLOSED);
        }
    }

    private boolean isAnswered(Request request) {
        LeasedKey key = request.key();
        Reason refusal = refusalOf(key, request.arrivedAt());
        if (refusal != null || key.refusal() != null || isConfirmed(key, request.arrivedAt())) {
            request.answer().complete(Optional.ofNullable(refusal));
        }
        return request.answer().isDone();
    }

    /** An event or a value that was rightly opened is still true once its key is gone, unless that was revoked. */
    @Nullable
    Reason refusalOf(LeasedKey key, long arrivedAt) {

        if (key.refusal() == Reason.REVOKED) {
            return Reason.REVOKED;
        }
        if (!key.isCommandKey()) {
            return null;
        }
        boolean tooOld = key.hasEnded() || link.now() - arrivedAt > key.channelLeaseMillis();
        return tooOld ? Reason.EXPIRED : key.refusal();
    }

    /** Starts a renewal if one is needed. A command that has waited needs a fresh one, in case a hint was lost. */
    boolean isConfirmed(LeasedKey key, long arrivedAt) {

        boolean mayBeTooOld = key.isCommandKey() && link.now() - arrivedAt >= LeasedKey.SHORTEST_LEASE_MILLIS;
        if (mayBeTooOld && !key.isHeld() && !key.wasJustRenewed()) {
            key.confirm();
        }
        // Other keys are used while the service is silent, but a broker can cause that silence to pass off an old
        // command.
        return key.isReady() && !(mayBeTooOld && key.proven && !key.knowsChannelLease());
    }
}
