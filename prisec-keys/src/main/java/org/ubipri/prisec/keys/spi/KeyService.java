package org.ubipri.prisec.keys.spi;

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
import org.ubipri.prisec.keys.internal.access.RightsCache;
import org.ubipri.prisec.keys.internal.custody.DelegatedTransaction;
import org.ubipri.prisec.keys.internal.custody.GatewayWriteKeys;
import org.ubipri.prisec.keys.internal.custody.SealingKeys;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.PendingNotices;
import org.ubipri.prisec.keys.internal.lifecycle.WriteQuota;
import org.ubipri.prisec.keys.internal.link.CipherPool;
import org.ubipri.prisec.keys.internal.link.RequestHandler;
import org.ubipri.prisec.keys.internal.link.RequestHistory;
import org.ubipri.prisec.keys.internal.store.AuditThrottle;
import org.ubipri.prisec.keys.spi.custody.DelegatedSealing;
import org.ubipri.prisec.keys.spi.custody.OscoreService;
import org.ubipri.prisec.keys.spi.custody.ReportIntake;
import org.ubipri.prisec.keys.spi.custody.ReportQueue;
import org.ubipri.prisec.keys.spi.custody.RetainedOrder;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.link.LinkService.Registration;
import org.ubipri.prisec.keys.spi.link.LinkService.Watcher;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.site.TopicRights;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Orphans;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.SteadyClock;

/**
 * The key service. Each request and each piece of administration is one transaction of the store, so a grant is
 * committed before its reply and cannot race a change of access. Thread-safe. Call {@link #sweep} about once a second.
 */
public final class KeyService implements LinkService {
    private static final int KEYS_PER_SWEEP = 500;

    private final Store store;
    private final LongSupplier clock;
    private final DeviceLimits limits;
    private final WriteQuota quota;
    private final AuditThrottle repeats = new AuditThrottle();
    private final RightsCache rights = new RightsCache();
    private final RequestHistory history = new RequestHistory();
    private final GatewayWriteKeys ownKeys = new GatewayWriteKeys();
    private final CipherPool ciphers = new CipherPool();
    private final List<Watcher> watchers = new CopyOnWriteArrayList<>();
    private Selector selector = Selector.standard();
    private long clockCorrection;

    /** A request that has proved whose it is. */
    public record Authentic(LinkState link, LinkSecrets secrets, RequestHeader header, byte[] body) {}

    public KeyService(Store store) {
        this(store, DeviceLimits.DEFAULT, new SteadyClock());
    }

    /** The clock gives milliseconds, and never goes back while the process lives. */
    public KeyService(Store store, DeviceLimits limits, LongSupplier clock) {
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

    public DelegatedSealing sealing() {
        return new DelegatedSealing(this);
    }

    public OscoreService oscore() {
        return new OscoreService(this);
    }

    public RetainedOrder retainedOrder() {
        return new RetainedOrder(this);
    }

    public ReportIntake newReportIntake() {
        return new ReportIntake(this);
    }

    public ReportQueue newReportQueue() {
        return new ReportQueue(this);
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
                                        reply instanceof LinkReply.Listening,
                                        seal(asked, reply)))));
    }

    @Override
    public boolean verifies(String topic, byte[] frame) {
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
    public void verifies(String topic, byte[] frame, Callback<Boolean> callback) {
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
                () -> inTurn(turn -> turn.accessOf(device)
                        .map(standing -> new TopicRights(
                                topics(turn, standing, Role.WRITER), topics(turn, standing, Role.READER)))
                        .orElse(TopicRights.NONE)));
    }

    @Override
    public void repeatHints(BiConsumer<String, byte[]> hints) {
        PendingNotices repeated = new PendingNotices();
        inTurn(turn -> {
                    KeyTransaction repeating = turn.telling(repeated);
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
    public DeviceLimits limits() {
        return limits;
    }

    /** Takes the news of the other services on this one's store. */
    public Watcher replicaWatcher() {
        return new Watcher() {
            @Override
            public void hint(String device, byte[] frame) {
                rights.forget(List.of(device));
                watchers.forEach(watcher -> watcher.hintFromReplica(device, frame));
            }

            @Override
            public void loggedOut(String device) {
                rights.forget(List.of(device));
                watchers.forEach(watcher -> watcher.loggedOut(device));
            }
        };
    }

    /** For as long as such news cannot arrive. */
    public void clearCaches() {
        rights.forgetAll();
        watchers.forEach(Watcher::missedReplicaNotices);
    }

    /** For when such news, or another service's hints, may have been lost. */
    public void catchUp() {
        clearCaches();
        repeatHints((device, frame) -> watchers.forEach(watcher -> watcher.hint(device, frame)));
    }

    private <T> Optional<T> whenAuthentic(byte[] frame, BiFunction<KeyTransaction, Authentic, Optional<T>> answer) {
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
    private static Optional<Key> keyOf(KeyTransaction turn, String topic, Envelope envelope) {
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

    private Optional<Answer> answerTo(KeyTransaction turn, Authentic asked, boolean overMqtt) {
        return replyTo(turn, asked, overMqtt)
                .map(reply -> new Answer(asked.link().device(), seal(asked, reply)));
    }

    public Optional<Authentic> authenticate(KeyTransaction turn, RequestHeader header, byte[] frame) {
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

    private Optional<LinkReply> replyTo(KeyTransaction turn, Authentic asked, boolean overMqtt) {
        return new RequestHandler(turn, quota, asked.link(), asked.header(), overMqtt).answer(asked.body(), history);
    }

    private byte[] seal(Authentic asked, LinkReply reply) {
        return ciphers.of(asked.link(), asked.secrets()).sealReply(asked.header(), reply.encode());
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

    private static List<TopicFilter> topics(KeyTransaction turn, DeviceAccess device, Role role) {
        List<TopicFilter> topics = new ArrayList<>();
        for (Channel channel : turn.records().channels()) {
            if (device.is(role, channel)) {
                topics.add(channel.topic().topicsOf(role, device.id()));
            }
        }
        return topics;
    }

    public SealingKeys sealing(DelegatedTransaction acting, String verb) {
        return new SealingKeys(acting, quota, ownKeys, verb);
    }

    public <T> T inTurn(Function<KeyTransaction, T> work) {
        PendingNotices aftermath = new PendingNotices();
        return settle(aftermath, () -> store.transact(asTransaction(work, aftermath)));
    }

    private <T> void inTurn(Function<KeyTransaction, T> work, Callback<T> callback) {
        PendingNotices aftermath = new PendingNotices();
        store.transact(asTransaction(work, aftermath), outcome -> callback.after(() -> settle(aftermath, outcome)));
    }

    private <T> Function<Store.Transaction, T> asTransaction(
            Function<KeyTransaction, T> work, PendingNotices aftermath) {
        return records -> {
            KeyTransaction turn = new KeyTransaction(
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
            records.tellReplicas(aftermath::tellReplica);
            return done;
        };
    }

    private <T> T settle(PendingNotices aftermath, Supplier<T> outcome) {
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
