package org.ubipri.prisec.client.internal.keys;

import static java.util.Objects.requireNonNull;

import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.FreshKey;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.protocol.LinkCipher;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.transport.Transport;

/**
 * A device's end of its link: it numbers requests, repeats them until they are answered, and takes one reply each. Those
 * that are due together go in one BATCH, and those for keys go in FRESH.
 */
public final class LinkClient {
    public static final Abilities ABILITIES = Abilities.TAGS_AND_SIGNATURES;

    /** It has every suite, so it declares none. */
    public static final Declaration DECLARATION = new Declaration(0, Implementation.ofThisProcess());

    /** After this long without a reply the service counts as down, and what can go on without it does. */
    static final long SILENCE_MILLIS = 1500;

    /** Transports recover from single losses themselves, and an earlier retry would only add to a busy service's work. */
    private static final long FIRST_RETRY_MILLIS = 2000;

    private static final long SLOWEST_RETRY_MILLIS = 4000;
    /** Well within the protocol's ten minutes, since an unanswered request keeps its key a little longer. */
    private static final long FRESH_KEY_MILLIS = 5 * 60_000;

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
    private boolean unauthorized;
    private @Nullable FreshKey freshKey;
    private long freshKeyEndsAt;

    @FunctionalInterface
    public interface Answered {
        /** A lease counts from {@code sentAt}, so that a reply which was held back gains no time. */
        void accept(LinkReply reply, long sentAt);
    }

    /** One frame. {@code calls} are in the order of the request's parts, and {@code awaiting} still take its reply. */
    private record Attempt(
            List<Call> calls,
            Set<Call> awaiting,
            LinkRequest request,
            @Nullable FreshKey freshKey,
            RequestHeader header,
            long sentAt) {

        /** A refusal of the whole frame stands for each call. */
        List<LinkReply> repliesIn(byte[] body) {
            LinkReply reply = LinkReply.parse(request, body);
            if (request instanceof LinkRequest.Fresh fresh) {
                reply = requireNonNull(freshKey).open(fresh, header, reply);
            }
            return reply instanceof LinkReply.Answers answers
                    ? answers.parts()
                    : Collections.nCopies(calls.size(), reply);
        }
    }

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
                Attempt oldest = attempts.removeFirst();
                oldest.awaiting().remove(this);
                if (oldest.awaiting().isEmpty()) {
                    attemptsBySequence.remove(oldest.header().sequence());
                }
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

    /** It is sent by the first {@link #tick} from that time on. */
    public Call askAt(long notBefore, LinkRequest request, Answered answered) {
        Call call = new Call(request, notBefore, answered);
        calls.add(call);
        return call;
    }

    public boolean isSilent() {
        return now() >= silentFrom();
    }

    /** Why requests get no reply. Silence counts only while a request is left whose reply could end it. */
    public @Nullable Reason fault() {
        if (unauthorized) {
            return Reason.LOGIN_REFUSED;
        }
        return isSilent() && !attemptsBySequence.isEmpty() ? Reason.UNREACHABLE : null;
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

    /** Whether the next {@link #tick} begins a renewal, which others can join. */
    public boolean isAboutToRenew() {
        return calls.stream()
                .anyMatch(call -> call.request instanceof LinkRequest.Renew && !call.wasSent() && call.dueAt <= now());
    }

    /** Sends what is due. */
    public void tick() {
        if (now() >= freshKeyEndsAt) {
            freshKey = null;
        }
        if (calls.isEmpty()) {
            return;
        }
        List<Call> batch = new ArrayList<>();
        BatchSize size = new BatchSize(transport.linkFrameBytes());
        for (Call call : new ArrayList<>(calls)) {
            if (call.dueAt > now()) {
                continue;
            }
            if (!BatchSize.isBatchable(call.request)) {
                send(List.of(call));
                continue;
            }
            while (!size.tryAdd(call.request)) {
                send(batch);
                batch = new ArrayList<>();
                size = new BatchSize(transport.linkFrameBytes());
            }
            batch.add(call);
        }
        if (!batch.isEmpty()) {
            send(batch);
        }
    }

    public void onReply(byte[] frame) throws BadFrameException {
        Attempt attempt = attemptsBySequence.get(LinkCipher.sequenceOf(frame));
        if (attempt == null) {
            // Late, repeated, or for another process with the same credentials.
            return;
        }
        List<LinkReply> replies = attempt.repliesIn(cipher.openReply(attempt.header(), frame));
        onServiceHeard();
        unauthorized = false;
        for (int i = 0; i < replies.size(); i++) {
            Call call = attempt.calls().get(i);
            if (attempt.awaiting().contains(call)) {
                finish(call, replies.get(i), attempt.sentAt());
            }
        }
        unansweredSince = attemptsBySequence.isEmpty() ? NEVER : now();
    }

    /** A repeated datagram is answered as unauthorized too, so only several refusals in a row mean bad credentials. */
    public void onUnauthorized(byte[] request) throws BadFrameException {
        Attempt attempt = attemptsBySequence.get(RequestHeader.parse(request).sequence());
        for (Call call : attempt == null ? List.<Call>of() : attempt.calls()) {
            if (!calls.contains(call)) {
                continue;
            }
            if (++call.timesUnauthorized < UNAUTHORIZED_LIMIT) {
                call.dueAt = now();
            } else {
                unauthorized = true;
                call.cancel();
                call.answered.accept(new LinkReply.Refused(Reason.LOGIN_REFUSED), now());
            }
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
        for (Call call : calls) {
            if (call.wasSent()) {
                call.retryMillis = FIRST_RETRY_MILLIS;
                call.dueAt = now();
            }
        }
    }

    /** From now on the service takes this client for one that has forgotten the command keys that it held. */
    void startNewRun() {
        run = random.nextLong();
    }

    private void finish(Call call, LinkReply reply, long sentAt) {
        call.cancel();
        if (reply instanceof LinkReply.Refused && call.sentBeforeRightsChanged) {
            call.sentBeforeRightsChanged = false;
            call.dueAt = now();
            calls.add(call);
        } else {
            call.answered.accept(reply, sentAt);
        }
    }

    private void send(List<Call> together) {
        if (nextSequence >> 32 != 0) {
            startNewRun();
            nextSequence = 0;
        }
        List<LinkRequest> parts = new ArrayList<>();
        together.forEach(call -> parts.add(call.request));
        boolean asksForKey =
                parts.stream().anyMatch(part -> part instanceof LinkRequest.Write || part instanceof LinkRequest.Read);
        FreshKey key = asksForKey ? currentFreshKey() : null;
        LinkRequest whole = parts.size() == 1 ? parts.get(0) : new LinkRequest.Batch(parts);
        LinkRequest request = key == null ? whole : key.wrap(whole);
        RequestHeader header = new RequestHeader(deviceNumber, run, nextSequence++);
        Attempt attempt = new Attempt(together, new HashSet<>(together), request, key, header, now());
        attemptsBySequence.put(header.sequence(), attempt);
        for (Call call : together) {
            call.attempts.add(attempt);
            call.forgetAttempts(ATTEMPTS_KEPT);
            call.dueAt = now() + call.retryMillis;
            call.retryMillis = Math.min(call.retryMillis * 2, SLOWEST_RETRY_MILLIS);
        }
        unansweredSince = Math.min(unansweredSince, now());
        byte[] frame = cipher.sealRequest(header, request.encode());
        if (request instanceof LinkRequest.Listen listen) {
            transport.listen(listen.filter(), frame);
        } else {
            transport.request(frame);
        }
    }

    private FreshKey currentFreshKey() {
        if (freshKey == null) {
            freshKey = FreshKey.generate();
            freshKeyEndsAt = now() + FRESH_KEY_MILLIS;
        }
        return freshKey;
    }
}
