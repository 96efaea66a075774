package org.ubipri.prisec.keys.internal.link;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.keys.internal.lifecycle.KeyIssuer;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.TransactionRunner;
import org.ubipri.prisec.keys.internal.link.LinkAuthenticator.Screened;
import org.ubipri.prisec.keys.spi.link.LinkService.Answer;
import org.ubipri.prisec.keys.spi.link.LinkService.Listener;
import org.ubipri.prisec.keys.spi.link.LinkService.Registration;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.LocksNeededException;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.keys.spi.store.StoreLock;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.DaemonThreads;

/** Turns a request frame into its reply: it authenticates the frame, and has it handled in one transaction. */
public final class LinkResponder {
    /** Longer than a commit takes, and well short of the second for which a client holds a hinted key back. */
    private static final long HELD_UP_MILLIS = 250;

    /** The transports count only unanswered requests. Beyond this, a renewal waits for its transaction. */
    private static final int MOST_UNRECORDED_BYTES = 8 << 20;

    private static final int BYTES_PER_EXCHANGE = 512;

    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, DaemonThreads.named("prisec-renewals"));
    private final Semaphore unrecordedBytes = new Semaphore(MOST_UNRECORDED_BYTES);
    private final TransactionRunner transactions;
    private final LinkAuthenticator authenticator;
    private final KeyIssuer issuer;
    private final ProofChecks checks;
    private final RequestHistory history = new RequestHistory();
    private final Declarations declarations = new Declarations();

    public LinkResponder(
            TransactionRunner transactions, LinkAuthenticator authenticator, KeyIssuer issuer, CipherPool ciphers) {
        this.checks = new ProofChecks(ciphers);
        this.transactions = transactions;
        this.authenticator = authenticator;
        this.issuer = issuer;
        // Its thread ends by itself, so there is nothing to close.
        timer.setKeepAliveTime(10, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
    }

    public Optional<Answer> answer(byte[] frame, boolean overMqtt) {
        return Callback.<Optional<Answer>>start(callback -> answer(frame, overMqtt, () -> true, callback))
                .get();
    }

    /** {@code wanted} is asked when the request's turn comes. */
    public void answer(byte[] frame, boolean overMqtt, BooleanSupplier wanted, Callback<Optional<Answer>> callback) {
        authenticator.screen(
                frame,
                screened -> callback.failIfThrown(() -> screened.get()
                        .ifPresentOrElse(
                                request -> new Exchange(request, overMqtt, wanted, callback).begin(),
                                () -> callback.ended(Optional::empty))));
    }

    public Optional<Registration> register(byte[] frame) {
        return authenticator
                .screen(frame)
                .get()
                .flatMap(screened -> transactions.run(
                        new LockPlan(false, records -> locksFor(records, screened)),
                        tx -> authenticator.confirm(tx, screened).flatMap(request -> register(tx, request))));
    }

    /**
     * One request, until it has its answer. A renewal mostly writes nothing. One that does, for its battery, its length
     * or a refusal, is answered from the last committed state if its transaction is held up, and recorded afterwards.
     */
    private final class Exchange {
        private final Screened screened;
        private final boolean overMqtt;
        private final BooleanSupplier wanted;
        private final Callback<Optional<Answer>> callback;
        private final AtomicBoolean ended = new AtomicBoolean();
        private boolean reserved;

        Exchange(Screened screened, boolean overMqtt, BooleanSupplier wanted, Callback<Optional<Answer>> callback) {
            this.screened = screened;
            this.overMqtt = overMqtt;
            this.wanted = wanted;
            this.callback = callback;
        }

        void begin() {
            LinkAuthenticator.Opened opened = screened.opened();
            boolean mayOnlyAsk = opened == null || question(opened.body()).isPresent();
            transactions.run(
                    new LockPlan(mayOnlyAsk, records -> locksFor(records, screened)), this::attempt, this::recorded);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // It fails only if the store is closed.
        private Optional<Answer> attempt(KeyTransaction tx) {
            try {
                // What has been answered must be recorded.
                return ended.get() || wanted.getAsBoolean() ? answer(tx, screened, overMqtt) : Optional.empty();
            } catch (LocksNeededException e) {
                if (tx.records().isReadOnly()
                        && authenticator
                                .peek(tx.records(), screened)
                                .flatMap(request -> question(request.body()))
                                .isPresent()) {
                    timer.schedule(this::answerMeanwhile, HELD_UP_MILLIS, TimeUnit.MILLISECONDS);
                }
                throw e;
            }
        }

        private void answerMeanwhile() {
            if (reserve()) {
                transactions.run(LockPlan.READ, this::answerUnrecorded, this::endIfAnswered);
            }
        }

        /** Its own transaction may have committed a moment ago, which makes it look like a replay. */
        private void endIfAnswered(Supplier<Optional<Answer>> outcome) {
            try {
                if (outcome.get().isEmpty()) {
                    return;
                }
            } catch (RuntimeException e) {
                // The request's own transaction reports what is wrong.
                return;
            }
            end(outcome);
        }

        private synchronized boolean reserve() {
            reserved = !ended.get() && unrecordedBytes.tryAcquire(bytes());
            return reserved;
        }

        private void recorded(Supplier<Optional<Answer>> outcome) {
            end(outcome);
            synchronized (this) {
                if (reserved) {
                    unrecordedBytes.release(bytes());
                }
            }
        }

        private int bytes() {
            return BYTES_PER_EXCHANGE + 2 * screened.frame().length;
        }

        private Optional<Answer> answerUnrecorded(KeyTransaction tx) {
            return authenticator
                    .confirm(tx, screened)
                    .flatMap(request -> question(request.body())
                            .flatMap(handlerOf(tx, request, overMqtt)::answerUnrecorded)
                            .map(request::answer));
        }

        private void end(Supplier<Optional<Answer>> outcome) {
            if (!ended.getAndSet(true)) {
                callback.ended(outcome);
            }
        }
    }

    private Set<StoreLock> locksFor(Store.Transaction records, Screened screened) {
        return authenticator
                .peek(records, screened)
                .flatMap(authentic -> parse(authentic.body())
                        .map(request -> RequestLocks.of(
                                transactions.viewOf(records), authentic.link().device(), request)))
                .orElse(Set.of());
    }

    /** Empty unless it only asks about keys that its sender has already. */
    private static Optional<LinkRequest> question(byte[] body) {
        return parse(body).filter(RequestHistory::onlyAsks);
    }

    private static Optional<LinkRequest> parse(byte[] body) {
        try {
            return Optional.of(LinkRequest.parse(body));
        } catch (BadFrameException e) {
            return Optional.empty();
        }
    }

    private Optional<Answer> answer(KeyTransaction tx, Screened screened, boolean overMqtt) {
        return authenticator
                .confirm(tx, screened)
                .flatMap(request -> handle(tx, request, overMqtt).map(request::answer));
    }

    private Optional<Registration> register(KeyTransaction tx, AuthenticRequest request) {
        return filterOf(request.body())
                .flatMap(filter -> handle(tx, request, false)
                        .map(reply -> new Registration(
                                new Listener(
                                        request.link().device(),
                                        request.header().run(),
                                        filter),
                                request.header().sequence(),
                                reply.get() instanceof LinkReply.Ok,
                                request.answer(reply).reply())));
    }

    private Optional<Supplier<LinkReply>> handle(KeyTransaction tx, AuthenticRequest request, boolean overMqtt) {
        return handlerOf(tx, request, overMqtt).answer(request, history);
    }

    private RequestHandler handlerOf(KeyTransaction tx, AuthenticRequest request, boolean overMqtt) {
        return new RequestHandler(tx, issuer, checks, declarations, request.link(), request.header(), overMqtt);
    }

    private static Optional<TopicFilter> filterOf(byte[] body) {
        try {
            return LinkRequest.parse(body) instanceof LinkRequest.Listen listen
                    ? Optional.of(TopicFilter.parse(listen.filter()))
                    : Optional.empty();
        } catch (BadFrameException | InvalidInputException e) {
            return Optional.empty();
        }
    }
}
