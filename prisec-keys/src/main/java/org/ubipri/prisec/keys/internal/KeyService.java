package org.ubipri.prisec.keys.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.internal.Channel;
import org.ubipri.prisec.access.internal.Ids;
import org.ubipri.prisec.access.internal.Link;
import org.ubipri.prisec.access.internal.Role;
import org.ubipri.prisec.access.internal.Standing;
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.access.internal.TopicRights;
import org.ubipri.prisec.envelope.internal.BadFrameException;
import org.ubipri.prisec.envelope.internal.Envelope;
import org.ubipri.prisec.envelope.internal.MessageCipher;
import org.ubipri.prisec.envelope.internal.Reply;
import org.ubipri.prisec.envelope.internal.Request;
import org.ubipri.prisec.envelope.internal.RequestHeader;
import org.ubipri.prisec.internal.SteadyClock;
import org.ubipri.prisec.keys.internal.LinkService.Registration;
import org.ubipri.prisec.keys.internal.LinkService.Watcher;
import org.ubipri.prisec.keys.internal.SiteRecords.LinkSecrets;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.Selector;

/**
 * The key service. Each request and each piece of administration is one transaction of the store, so a grant is
 * committed before its reply and cannot race a change of access. Thread-safe. Call {@link #sweep} about once a second.
 */
public final class KeyService implements LinkService {
    /** Stands for a device number where the service mints a key for itself. No device has it. */
    public static final long OWN_NUMBER = 0;

    private static final int KEYS_PER_SWEEP = 500;

    private final Store store;
    private final LongSupplier clock;
    private final Limits limits;
    private final WriteQuota quota;
    private final Repeats repeats = new Repeats();
    private final RightsCache rights = new RightsCache();
    private final RequestHistory history = new RequestHistory();
    private final OwnKeys ownKeys = new OwnKeys();
    private final KeyedCiphers ciphers = new KeyedCiphers();
    private final List<Watcher> watchers = new CopyOnWriteArrayList<>();
    private Selector selector = Selector.standard();
    private long clockCorrection;

    /** A request that has proved whose it is. */
    record Authentic(Link link, LinkSecrets secrets, RequestHeader header, byte[] body) {}

    public KeyService(Store store) {
        this(store, Limits.DEFAULT, new SteadyClock());
    }

    /** The clock gives milliseconds, and never goes back while the process lives. */
    public KeyService(Store store, Limits limits, LongSupplier clock) {
        this.store = store;
        this.limits = limits;
        this.quota = new WriteQuota(limits);
        this.clock = clock;
    }

    /** Runs {@code work} all or nothing, in {@code actor}'s name. The site must not be kept beyond it. */
    public <T> T administer(String actor, Function<Site, T> work) {
        return inTurn(turn -> work.apply(new Site(turn.by(actor))));
    }

    /** Ends the stays and keys whose time has come, and hints their holders. Writes the counts of repeated events. */
    public void sweep() {
        int swept;
        do {
            swept = inTurn(turn -> {
                List<Key> due = turn.records().keysDue(turn.now(), KEYS_PER_SWEEP);
                due.forEach(turn::age);
                repeats.takeDue(turn.now()).forEach(turn.records()::record);
                return due.size();
            });
        } while (swept == KEYS_PER_SWEEP);
    }

    @Override
    public Optional<Answer> answer(byte[] request) {
        return whenAuthentic(request, (turn, asked) -> answerTo(turn, asked, false));
    }

    @Override
    public void answer(byte[] request, Callback<Optional<Answer>> callback) {
        Optional<RequestHeader> header = headerOf(request);
        if (header.isEmpty()) {
            callback.ended(Optional::empty);
        } else {
            inTurn(
                    turn -> authenticate(turn, header.get(), request).flatMap(asked -> answerTo(turn, asked, false)),
                    callback);
        }
    }

    @Override
    public Optional<Answer> answerOverMqtt(byte[] request) {
        return whenAuthentic(request, (turn, asked) -> answerTo(turn, asked, true));
    }

    @Override
    public Optional<Registration> register(byte[] listenRequest) {
        return whenAuthentic(
                listenRequest,
                (turn, asked) -> filterOf(asked.body())
                        .flatMap(filter -> replyTo(turn, asked, false)
                                .map(reply -> new Registration(
                                        asked.link().device(),
                                        asked.header().run(),
                                        filter,
                                        reply instanceof Reply.Listening,
                                        seal(asked, reply)))));
    }

    @Override
    public boolean vouchesFor(String topic, byte[] frame) {
        try {
            Envelope envelope = Envelope.parse(frame);
            // It may be long, so it is opened after the turn, with a cipher of its own.
            return inTurn(turn -> keyOf(turn, topic, envelope).map(turn::newCipher))
                    .filter(cipher -> opens(cipher, topic, envelope))
                    .isPresent();
        } catch (BadFrameException e) {
            return false;
        }
    }

    @Override
    public void vouchesFor(String topic, byte[] frame, Callback<Boolean> callback) {
        try {
            Envelope envelope = Envelope.parse(frame);
            inTurn(
                    turn -> keyOf(turn, topic, envelope)
                            .filter(key -> opens(ciphers.of(key, turn.records().materialOf(key)), topic, envelope))
                            .isPresent(),
                    callback);
        } catch (BadFrameException e) {
            callback.ended(() -> false);
        }
    }

    @Override
    public boolean admits(String device, String mqttPassword) {
        return Ids.isValid(device)
                && store.transact(records -> records.linkOf(device).map(records::secretsOf))
                        .filter(secrets -> Passwords.matches(mqttPassword, secrets.passwordHash()))
                        .isPresent();
    }

    @Override
    public void loginFailed(String protocol, @Nullable String user, String address) {
        inTurn(turn -> {
            boolean known = user != null
                    && Ids.isValid(user)
                    && turn.records().device(user).isPresent();
            turn.recordRepeatable(Event.loginFailed(protocol, known ? user : null, address));
            return true;
        });
    }

    @Override
    public void overQuota(String device, String code, String detail) {
        inTurn(turn -> {
            turn.recordRepeatable(new Event(Event.Type.REFUSAL, code, "broker", device, null, null, null, detail));
            return true;
        });
    }

    @Override
    public Optional<String> writerOf(long keyId) {
        return store.transact(records -> records.key(keyId).map(Key::writer));
    }

    @Override
    public Orphans orphansOf(Set<String> writers) {
        return store.transact(records -> Orphans.leftBy(writers, records));
    }

    @Override
    public TopicRights rightsOf(String device) {
        return rights.of(
                device,
                () -> inTurn(turn -> turn.standing(device)
                        .map(standing -> new TopicRights(
                                topics(turn, standing, Role.WRITER), topics(turn, standing, Role.READER)))
                        .orElse(TopicRights.NONE)));
    }

    @Override
    public void repeatHints(BiConsumer<String, byte[]> hints) {
        Aftermath repeated = new Aftermath();
        inTurn(turn -> {
                    Turn repeating = turn.telling(repeated);
                    turn.records().keysChangedUnderLease(turn.now()).forEach(repeating::hintHoldersOf);
                    return repeated;
                })
                .tellHints(hints);
    }

    @Override
    public void watch(Watcher watcher) {
        watchers.add(watcher);
    }

    @Override
    public Limits limits() {
        return limits;
    }

    /** Takes the news of the other services on this one's store. */
    public Watcher elsewhere() {
        return new Watcher() {
            @Override
            public void hint(String device, byte[] frame) {
                rights.forget(List.of(device));
                watchers.forEach(watcher -> watcher.hintedElsewhere(device, frame));
            }

            @Override
            public void loggedOut(String device) {
                rights.forget(List.of(device));
                watchers.forEach(watcher -> watcher.loggedOut(device));
            }
        };
    }

    /** For as long as such news cannot arrive. */
    public void forgetWhatWasHeard() {
        rights.forgetAll();
        watchers.forEach(Watcher::missedNews);
    }

    /** For when such news, or another service's hints, may have been lost. */
    public void catchUp() {
        forgetWhatWasHeard();
        repeatHints((device, frame) -> watchers.forEach(watcher -> watcher.hint(device, frame)));
    }

    private <T> Optional<T> whenAuthentic(byte[] frame, BiFunction<Turn, Authentic, Optional<T>> answer) {
        return headerOf(frame)
                .flatMap(header ->
                        inTurn(turn -> authenticate(turn, header, frame).flatMap(asked -> answer.apply(turn, asked))));
    }

    private static Optional<RequestHeader> headerOf(byte[] frame) {
        try {
            return frame.length > RequestHeader.MAX_FRAME_BYTES
                    ? Optional.empty()
                    : Optional.of(RequestHeader.parse(frame));
        } catch (BadFrameException e) {
            return Optional.empty();
        }
    }

    /** The key that an envelope names, if it may be used on this topic now. */
    private static Optional<Key> keyOf(Turn turn, String topic, Envelope envelope) {
        return turn.key(envelope.keyId())
                .filter(key -> key.isActive()
                        && TopicFilter.isTopic(topic)
                        && key.scope().matches(topic))
                .filter(key -> !envelope.retained() || key.channel().kind().isRetainable());
    }

    private static boolean opens(MessageCipher cipher, String topic, Envelope envelope) {
        try {
            cipher.open(envelope, topic, MessageCipher.NO_BINDING);
            return true;
        } catch (BadFrameException e) {
            return false;
        }
    }

    private Optional<Answer> answerTo(Turn turn, Authentic asked, boolean overMqtt) {
        return replyTo(turn, asked, overMqtt)
                .map(reply -> new Answer(asked.link().device(), seal(asked, reply)));
    }

    Optional<Authentic> authenticate(Turn turn, RequestHeader header, byte[] frame) {
        return turn.records().linkNumbered(header.deviceNumber()).flatMap(link -> {
            LinkSecrets secrets = turn.records().secretsOf(link);
            try {
                return Optional.of(new Authentic(
                        link, secrets, header, ciphers.of(link, secrets).openRequest(header, frame)));
            } catch (BadFrameException e) {
                return Optional.empty();
            }
        });
    }

    private Optional<Reply> replyTo(Turn turn, Authentic asked, boolean overMqtt) {
        return new Requests(turn, quota, asked.link(), asked.header(), overMqtt).answer(asked.body(), history);
    }

    private byte[] seal(Authentic asked, Reply reply) {
        return ciphers.of(asked.link(), asked.secrets()).sealReply(asked.header(), reply.encode());
    }

    private static Optional<TopicFilter> filterOf(byte[] body) {
        try {
            return Request.parse(body) instanceof Request.Listen listen
                    ? Optional.of(TopicFilter.parse(listen.filter()))
                    : Optional.empty();
        } catch (BadFrameException | InvalidInputException e) {
            return Optional.empty();
        }
    }

    private static List<TopicFilter> topics(Turn turn, Standing device, Role role) {
        List<TopicFilter> topics = new ArrayList<>();
        for (Channel channel : turn.records().channels()) {
            if (device.is(role, channel)) {
                topics.add(channel.topic().topicsOf(role, device.id()));
            }
        }
        return topics;
    }

    Sealing sealing(Acting acting, String verb) {
        return new Sealing(acting, quota, ownKeys, verb);
    }

    <T> T inTurn(Function<Turn, T> work) {
        Aftermath aftermath = new Aftermath();
        return settle(aftermath, () -> store.transact(asTransaction(work, aftermath)));
    }

    private <T> void inTurn(Function<Turn, T> work, Callback<T> callback) {
        Aftermath aftermath = new Aftermath();
        store.transact(asTransaction(work, aftermath), outcome -> callback.after(() -> settle(aftermath, outcome)));
    }

    private <T> Function<Store.Transaction, T> asTransaction(Function<Turn, T> work, Aftermath aftermath) {
        return records -> {
            Turn turn = new Turn(
                    records,
                    now(records),
                    Event.TIME,
                    selectorFor(records.policy().policy()),
                    aftermath,
                    limits,
                    repeats);
            // First, so that nobody is granted anything on a stay that is over.
            new Site(turn).endStaysThatRanOut();
            T done = work.apply(turn);
            if (aftermath.isEventful() && turn.now() > records.savedTime()) {
                records.saveTime(turn.now());
            }
            records.tellReplicas(aftermath::tell);
            return done;
        };
    }

    private <T> T settle(Aftermath aftermath, Supplier<T> outcome) {
        T result;
        try {
            result = outcome.get();
        } finally {
            // A commit that failed may have reached the disk all the same.
            rights.forget(aftermath.changedRights());
        }
        watchers.forEach(aftermath::tell);
        watchers.forEach(aftermath::tellDeletions);
        return result;
    }

    /** If the machine's clock was set back while the service was down, time goes on from where it stopped. */
    private synchronized long now(Store.Transaction records) {
        long reading = clock.getAsLong();
        clockCorrection = Math.max(clockCorrection, records.savedTime() - reading);
        return reading + clockCorrection;
    }

    private synchronized Selector selectorFor(Policy policy) {
        if (!selector.policy().equals(policy)) {
            selector = Selector.of(policy);
        }
        return selector;
    }
}
