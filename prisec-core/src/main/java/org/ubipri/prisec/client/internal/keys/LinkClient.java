package org.ubipri.prisec.client.internal.keys;

import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkCipher;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.transport.Transport;

/** A device's end of its link: it numbers requests, repeats them until they are answered, and takes one reply each. */
public final class LinkClient {
    /** After this long without a reply the service counts as down, and what can go on without it does. */
    static final long SILENCE_MILLIS = 1500;

    /** Transports recover from single losses themselves, and an earlier retry would only add to a busy service's work. */
    private static final long FIRST_RETRY_MILLIS = 2000;

    private static final long SLOWEST_RETRY_MILLIS = 4000;
    private static final int ATTEMPTS_KEPT = 4;
    private static final int UNAUTHORIZED_LIMIT = 3;
    private static final long NEVER = Long.MAX_VALUE;

    private final SecureRandom random = new SecureRandom();
    private final long deviceNumber;
    private final LinkCipher cipher;
    private final Transport transport;
    private final LongSupplier clock;
    private final Set<Call> calls = new LinkedHashSet<>();
    private final Map<Long, Attempt> attemptsBySequence = new HashMap<>();
    private long run = random.nextLong();
    private long nextSequence = random.nextInt(Integer.MAX_VALUE);
    private long unansweredSince = NEVER;

    @FunctionalInterface
    public interface Answered {
        /** A lease counts from {@code sentAt}, so that a reply which was held back gains no time. */
        void accept(LinkReply reply, long sentAt);
    }

    private record Attempt(Call call, RequestHeader header, long sentAt) {}

    /** A request that is repeated until it is answered or cancelled. */
    public final class Call {
        private final LinkRequest request;
        private final Answered answered;
        private final Deque<Attempt> attempts = new ArrayDeque<>();
        private long dueAt;
        private long retryMillis = FIRST_RETRY_MILLIS;
        private int timesUnauthorized;
        private boolean sentBeforeRightsChanged;

        private Call(LinkRequest request, long dueAt, Answered answered) {
            this.request = request;
            this.dueAt = dueAt;
            this.answered = answered;
        }

        boolean wasSent() {
            return !attempts.isEmpty();
        }

        public void cancel() {
            calls.remove(this);
            forgetAttempts(0);
        }

        private void forgetAttempts(int kept) {
            while (attempts.size() > kept) {
                attemptsBySequence.remove(attempts.removeFirst().header().sequence());
            }
        }
    }

    public LinkClient(DeviceSecrets secrets, Transport transport, LongSupplier clock) {
        this.deviceNumber = secrets.number();
        this.cipher = secrets.linkCipher();
        this.transport = transport;
        this.clock = clock;
    }

    public long now() {
        return clock.getAsLong();
    }

    Call ask(LinkRequest request, Answered answered) {
        return askAt(now(), request, answered);
    }

    public Call askAt(long notBefore, LinkRequest request, Answered answered) {
        Call call = new Call(request, notBefore, answered);
        calls.add(call);
        if (notBefore <= now()) {
            send(call);
        }
        return call;
    }

    public boolean isSilent() {
        return now() >= silentFrom();
    }

    public long silentFrom() {
        return unansweredSince == NEVER ? NEVER : unansweredSince + SILENCE_MILLIS;
    }

    /** When {@link #tick} next has something to send. */
    public long nextDueAt() {
        long earliest = NEVER;
        for (Call call : calls) {
            earliest = Math.min(earliest, call.dueAt);
        }
        return earliest;
    }

    public void tick() {
        for (Call call : new ArrayList<>(calls)) {
            if (call.dueAt <= now()) {
                send(call);
            }
        }
    }

    public void onReply(byte[] frame) throws BadFrameException {
        Attempt attempt = attemptsBySequence.get(LinkCipher.sequenceOf(frame));
        if (attempt == null) {
            // Late, repeated, or for another process with the same credentials.
            return;
        }
        Call call = attempt.call();
        LinkReply reply = LinkReply.parse(call.request, cipher.openReply(attempt.header(), frame));
        call.cancel();
        onServiceHeard();
        unansweredSince = attemptsBySequence.isEmpty() ? NEVER : now();
        if (reply instanceof LinkReply.Refused && call.sentBeforeRightsChanged) {
            call.sentBeforeRightsChanged = false;
            calls.add(call);
            send(call);
        } else {
            call.answered.accept(reply, attempt.sentAt());
        }
    }

    /** A repeated datagram is answered as unauthorized too, so only several refusals in a row mean bad credentials. */
    public void onUnauthorized(byte[] request) throws BadFrameException {
        Attempt attempt = attemptsBySequence.get(RequestHeader.parse(request).sequence());
        if (attempt == null) {
            return;
        }
        Call call = attempt.call();
        if (++call.timesUnauthorized < UNAUTHORIZED_LIMIT) {
            send(call);
        } else {
            call.cancel();
            call.answered.accept(new LinkReply.Refused(Reason.LOGIN_REFUSED), attempt.sentAt());
        }
    }

    /** A refusal that is still on its way may be older than the change, so such requests will be asked again. */
    public void onRightsChanged() {
        for (Call call : calls) {
            call.sentBeforeRightsChanged = call.wasSent();
        }
    }

    /** The service may be back, so it is worth waiting for again. */
    public void onServiceHeard() {
        if (isSilent()) {
            repeatUnanswered();
        }
    }

    public void repeatUnanswered() {
        unansweredSince = NEVER;
        for (Call call : new ArrayList<>(calls)) {
            if (call.wasSent()) {
                call.retryMillis = FIRST_RETRY_MILLIS;
                send(call);
            }
        }
    }

    /** From now on the service takes this client for one that has forgotten the command keys that it held. */
    void startNewRun() {
        run = random.nextLong();
    }

    private void send(Call call) {
        if (nextSequence >> 32 != 0) {
            startNewRun();
            nextSequence = 0;
        }
        Attempt attempt = new Attempt(call, new RequestHeader(deviceNumber, run, nextSequence++), now());
        attemptsBySequence.put(attempt.header().sequence(), attempt);
        call.attempts.add(attempt);
        call.forgetAttempts(ATTEMPTS_KEPT);
        call.dueAt = now() + call.retryMillis;
        call.retryMillis = Math.min(call.retryMillis * 2, SLOWEST_RETRY_MILLIS);
        unansweredSince = Math.min(unansweredSince, now());

        byte[] frame = cipher.sealRequest(attempt.header(), call.request.encode());
        if (call.request instanceof LinkRequest.Listen listen) {
            transport.listen(listen.filter(), frame);
        } else {
            transport.request(frame);
        }
    }
}
