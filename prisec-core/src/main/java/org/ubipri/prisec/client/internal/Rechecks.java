package org.ubipri.prisec.client.internal;

import java.util.Iterator;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;

/** Decides, on the session's thread, about messages whose keys came into doubt while they waited for a handler. */
public final class Rechecks {
    private final LinkClient link;
    private final LongSupplier clock;
    private final Executor session;
    private final Queue<Question> questions = new ConcurrentLinkedQueue<>();
    private volatile boolean closed;

    private record Question(Validity validity, Promise<Optional<Reason>> answer) {}

    Rechecks(LinkClient link, LongSupplier clock, Executor session) {
        this.link = link;
        this.clock = clock;
        this.session = session;
    }

    /** For any thread. */
    long now() {
        return clock.getAsLong();
    }

    /** For any thread but the session's. */
    Optional<Reason> await(Validity validity) {
        Question question = new Question(validity, new Promise<>());
        questions.add(question);
        if (closed) {
            close();
        }
        session.execute(this::pump);
        return question.answer().get();
    }

    boolean isWaiting() {
        return !questions.isEmpty();
    }

    void pump() {
        Iterator<Question> open = questions.iterator();
        while (open.hasNext()) {
            if (isAnswered(open.next())) {
                open.remove();
            }
        }
    }

    /** For any thread. */
    public void close() {
        closed = true;
        for (Question question = questions.poll(); question != null; question = questions.poll()) {
            DirectKeys.fail(question.answer(), Reason.CLOSED);
        }
    }

    private boolean isAnswered(Question question) {
        Validity validity = question.validity();
        Reason refusal = refusalOf(validity);
        if (refusal != null || validity.key.refusal() != null || isConfirmed(validity)) {
            question.answer().complete(Optional.ofNullable(refusal));
        }
        return question.answer().isDone();
    }

    /** An event or a value that was rightly opened is still true once its key is gone, unless that was revoked. */
    @Nullable
    Reason refusalOf(Validity validity) {
        LeasedKey key = validity.key;
        if (key.refusal() == Reason.REVOKED) {
            return Reason.REVOKED;
        }
        if (!validity.isOfCommand()) {
            return null;
        }
        boolean tooOld = key.hasEnded() || link.now() - validity.arrivedAt > key.channelLeaseMillis();
        return tooOld ? Reason.EXPIRED : key.refusal();
    }

    /** Starts the renewal that it takes. A command that has waited needs one that is fresh, in case a hint was lost. */
    boolean isConfirmed(Validity validity) {
        LeasedKey key = validity.key;
        if (validity.mayBeTooOld(link.now()) && !key.isHeld() && !key.wasJustRenewed()) {
            key.confirm();
        }
        return key.isReady();
    }
}
