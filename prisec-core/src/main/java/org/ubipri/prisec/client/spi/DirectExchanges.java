package org.ubipri.prisec.client.spi;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.internal.DirectKeys;
import org.ubipri.prisec.client.internal.DirectKeys.Opened;
import org.ubipri.prisec.client.internal.DirectKeys.Sealed;
import org.ubipri.prisec.client.internal.Promise;
import org.ubipri.prisec.client.internal.SessionThread;
import org.ubipri.prisec.client.internal.keys.WriteKey;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Binding;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.text.Text;

/** The rules of direct requests and responses, under one client's keys. The caller moves the bytes. Thread-safe. */
public final class DirectExchanges {
    /** CoAP's 4.01, with which a server refuses a request without opening it. */
    private static final int UNAUTHORIZED = 4 << 5 | 1;

    private static final int ENTITY_TOO_LARGE = 4 << 5 | 13;
    private static final int MOST_REQUESTS_WAITING = 1024;

    private final SessionThread thread;
    private final Semaphore room = new Semaphore(MOST_REQUESTS_WAITING);

    /** A server refuses a command that has been overtaken, so each server is sent one command at a time. */
    private final ConcurrentMap<String, Lock> commandsTo = new ConcurrentHashMap<>();

    /** What a request is for. */
    public record Target(String topic, int methodCode, String query) {
        private byte[] binding() {
            return Binding.ofRequest(methodCode, query);
        }
    }

    /** A response as it arrived. */
    public record Answer(int code, byte[] body) {}

    /** A request that has been opened. */
    public final class Incoming {
        private final Envelope envelope;
        private final Opened opened;

        private Incoming(Envelope envelope, Opened opened) {
            this.envelope = envelope;
            this.opened = opened;
        }

        public Message message() {
            return opened.message();
        }

        /**
         * A caller that has just joined cannot get older keys, and the hint that says so may still be on its way. So
         * the response's key must have been confirmed no earlier than the request's.
         */
        public void sealResponse(int code, byte[] payload, Consumer<byte[]> sealed, Consumer<PrisecException> failed) {
            Promise<Sealed> outcome =
                    seal(message().topic(), Binding.ofResponse(code, envelope), payload, opened.keyConfirmedAt());
            outcome.whenDone(() -> sealed.accept(outcome.get().envelope()), failed);
        }
    }

    public DirectExchanges(PrisecClient client) {
        this.thread = ((ThreadedClient) client).thread();
    }

    /** Blocks until {@code send} has brought an answer to an envelope, and returns that answer's payload. */
    public byte[] call(Target target, byte[] payload, String responder, Function<byte[], Answer> send) {
        commandsTo.putIfAbsent(responder, new ReentrantLock());
        Lock commands = requireNonNull(commandsTo.get(responder));
        Exchange exchange = send(target, payload, commands, send);
        WriteKey key = exchange.request().key();
        // Anyone on the path can forge the refusal, so only the key service's answer allows a second sealing.
        if (exchange.wasUnauthorized() && !key.lease.isCommandKey() && isWithdrawn(key)) {
            exchange = sendAgain(target, payload, commands, send);
        }
        Message response = openResponse(target, exchange);
        if (!response.writer().equals(responder)) {
            throw new PrisecException(
                    Reason.WRONG_RESPONDER, response.writer() + " answered, and not " + Text.quote(responder));
        }
        return response.payload();
    }

    /** Never blocks, and neither may the callbacks. */
    public void receive(Target target, byte[] frame, Consumer<Incoming> opened, Consumer<Reason> refused) {
        try {
            Envelope envelope = Envelope.parse(frame);
            if (!room.tryAcquire()) {
                throw new BadFrameException(Reason.BUSY);
            }
            byte[] binding = target.binding();
            Promise<Opened> outcome = ask((keys, it) -> keys.open(target.topic(), binding, envelope, true, it));
            outcome.whenDone(room::release, failure -> room.release());
            outcome.whenDone(
                    () -> opened.accept(new Incoming(envelope, outcome.get())),
                    failure -> refused.accept(failure.reason()));
        } catch (BadFrameException e) {
            refused.accept(e.reason());
        }
    }

    private record Exchange(Sealed request, Answer answer) {
        boolean wasUnauthorized() {
            return answer.code() == UNAUTHORIZED && !isSealed();
        }

        boolean isSealed() {
            return Envelope.tryParse(answer.body()).isPresent();
        }
    }

    private Exchange send(Target target, byte[] payload, Lock commands, Function<byte[], Answer> send) {
        Sealed request;
        commands.lock();
        try {
            request = seal(target.topic(), target.binding(), payload, DirectKeys.ANY_TIME)
                    .get();
            if (request.key().lease.isCommandKey()) {
                return new Exchange(request, send.apply(request.envelope()));
            }
        } finally {
            commands.unlock();
        }
        return new Exchange(request, send.apply(request.envelope()));
    }

    /** The first may have been carried out after all, so a refusal now must not say that nothing was. */
    private Exchange sendAgain(Target target, byte[] payload, Lock commands, Function<byte[], Answer> send) {
        try {
            return send(target, payload, commands, send);
        } catch (PrisecException e) {
            throw new PrisecException(
                    Reason.OUTCOME_UNKNOWN,
                    "the answer was an unsealed 4.01, and a second try failed: " + e.getMessage(),
                    e);
        }
    }

    private Message openResponse(Target target, Exchange exchange) {
        Answer answer = exchange.answer();
        try {
            Envelope envelope = Envelope.parse(answer.body());
            byte[] binding = Binding.ofResponse(
                    answer.code(), Envelope.parse(exchange.request().envelope()));
            Promise<Opened> outcome = ask((keys, it) -> keys.open(target.topic(), binding, envelope, false, it));
            return outcome.get().message();
        } catch (BadFrameException e) {
            throw new PrisecException(Reason.OUTCOME_UNKNOWN, describeUnsealed(answer));
        } catch (PrisecException e) {
            throw new PrisecException(
                    Reason.OUTCOME_UNKNOWN,
                    "its response was rejected as " + e.reason() + ": "
                            + e.reason().explanation(),
                    e);
        }
    }

    /** The body is quoted only if it is a reason's name, since an unprotected server's would be a payload. */
    private static String describeUnsealed(Answer answer) {
        String code = (answer.code() >> 5) + "." + (answer.code() & 31) / 10 + (answer.code() & 31) % 10;
        String claim = new String(answer.body(), US_ASCII);
        for (Reason reason : Reason.values()) {
            if (reason.name().equals(claim)) {
                return "the answer was an unsealed " + code + " that claims " + reason + ": " + reason.explanation();
            }
        }
        return "the answer was an unsealed " + code + "; "
                + (answer.code() == ENTITY_TOO_LARGE
                        ? "send less, or raise the server's MAX_RESOURCE_BODY_SIZE"
                        : "check that the server protects this path");
    }

    private boolean isWithdrawn(WriteKey key) {
        try {
            return this.<Boolean>ask((keys, it) -> keys.isWithdrawn(key, it)).get();
        } catch (PrisecException unanswered) {
            return false;
        }
    }

    private Promise<Sealed> seal(String topic, byte[] binding, byte[] payload, long confirmedSince) {
        return ask((keys, it) -> {
            if (payload.length > Envelope.MAX_PAYLOAD_BYTES) {
                it.fail(Reason.TOO_LARGE);
            } else {
                keys.seal(topic, binding, payload, confirmedSince, it);
            }
        });
    }

    private <T> Promise<T> ask(BiConsumer<DirectKeys, Promise<T>> question) {
        Promise<T> outcome = new Promise<>();
        if (!thread.offer(() -> question.accept(thread.session.direct, outcome))) {
            outcome.fail(Reason.CLOSED);
        }
        return outcome;
    }
}
