package org.ubipri.prisec.keys.spi;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.internal.access.RightsCache;
import org.ubipri.prisec.keys.internal.custody.GatewayWriteKeys;
import org.ubipri.prisec.keys.internal.lifecycle.CountedListeners;
import org.ubipri.prisec.keys.internal.lifecycle.HoursSweep;
import org.ubipri.prisec.keys.internal.lifecycle.KeyIssuer;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.PendingNotices;
import org.ubipri.prisec.keys.internal.lifecycle.TransactionRunner;
import org.ubipri.prisec.keys.internal.link.BrokerLogins;
import org.ubipri.prisec.keys.internal.link.CipherPool;
import org.ubipri.prisec.keys.internal.link.EnvelopeVerifier;
import org.ubipri.prisec.keys.internal.link.LinkAuthenticator;
import org.ubipri.prisec.keys.internal.link.LinkResponder;
import org.ubipri.prisec.keys.spi.custody.DelegatedSealing;
import org.ubipri.prisec.keys.spi.custody.OscoreService;
import org.ubipri.prisec.keys.spi.custody.ReportIntake;
import org.ubipri.prisec.keys.spi.custody.ReportQueue;
import org.ubipri.prisec.keys.spi.custody.RetainedOrder;
import org.ubipri.prisec.keys.spi.link.Clocks;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.link.LinkService.Answer;
import org.ubipri.prisec.keys.spi.link.LinkService.Registration;
import org.ubipri.prisec.keys.spi.link.LinkService.Watcher;
import org.ubipri.prisec.keys.spi.site.TopicRights;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Orphans;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.keys.spi.store.StoreLock;
import org.ubipri.prisec.spi.topics.Ids;

/**
 * The key service. Each request and each piece of administration is one transaction of the store, so a grant is
 * committed before its reply and cannot race a change of access. Thread-safe. Call {@link #sweep} about once a second.
 */
public final class KeyService implements LinkService {
    private static final int KEYS_PER_SWEEP = 500;

    private final Store store;
    private final DeviceLimits limits;
    private final RightsCache rights = new RightsCache();
    private final CipherPool ciphers = new CipherPool();
    private final TransactionRunner transactions;
    private final LinkAuthenticator authenticator;
    private final LinkResponder responder;
    private final EnvelopeVerifier verifier;
    private final GatewayWriteKeys writeKeys;

    public KeyService(Store store) {
        this(store, DeviceLimits.DEFAULT, Clocks.system());
    }

    public KeyService(Store store, DeviceLimits limits, Clocks clocks) {
        this.store = store;
        this.limits = limits;
        // Levels expire first, so that nobody is granted anything on one that is over.
        transactions = new TransactionRunner(store, limits, clocks, rights, Levels::expireDue);
        authenticator = new LinkAuthenticator(store, ciphers);
        KeyIssuer issuer = new KeyIssuer(limits);
        responder = new LinkResponder(transactions, authenticator, issuer, ciphers);
        verifier = new EnvelopeVerifier(store, transactions, ciphers);
        writeKeys = new GatewayWriteKeys(issuer, ciphers);
    }

    /** Runs {@code work} all or nothing, in {@code actor}'s name. The site must not be kept beyond it. */
    public <T> T administer(String actor, Function<Site, T> work) {
        return transactions.run(tx -> work.apply(new Site(tx.by(actor))));
    }

    /** As {@link #administer}, for a change of levels in one environment. {@code work} may be run twice. */
    public <T> T administerIn(String environment, String actor, Function<Site, T> work) {
        return transactions.run(
                LockPlan.of(StoreLock.environment(environment)), tx -> work.apply(new Site(tx.by(actor))));
    }

    /** As {@link #administer}, for work that only reads. It sees the last commit, and waits for no other transaction. */
    public <T> T read(Function<Site, T> work) {
        return transactions.run(LockPlan.READ, tx -> work.apply(new Site(tx)));
    }

    /** As {@link Site#now}, but it waits for no other transaction. */
    public long now() {
        return transactions.run(LockPlan.READ, KeyTransaction::now);
    }

    /**
     * Has keys follow levels' hours, ends the levels and keys whose time has come, and hints their holders. Writes the
     * counts of repeated events.
     */
    public void sweep() {
        new HoursSweep(transactions).run();
        int swept;
        do {
            swept = transactions.run(LockPlan.POLL, tx -> {
                tx.ages().synchronise(tx.records());
                List<Key> due = tx.records().keysDue(tx.now(), KEYS_PER_SWEEP);
                due.forEach(tx::age);
                CountedListeners.expire(tx, KEYS_PER_SWEEP);
                tx.throttle().takeDue(tx.now()).forEach(tx.records()::record);
                return due.size();
            });
        } while (swept == KEYS_PER_SWEEP);
    }

    public DelegatedSealing sealing() {
        return new DelegatedSealing(transactions, writeKeys, ciphers);
    }

    public OscoreService oscore() {
        return new OscoreService(transactions, writeKeys);
    }

    public RetainedOrder retainedOrder() {
        return new RetainedOrder(transactions);
    }

    /** It watches this service from now on, so keep it. */
    public ReportIntake newReportIntake() {
        return new ReportIntake(transactions, authenticator, writeKeys);
    }

    /** Each queue claims nodes in a name of its own. */
    public ReportQueue newReportQueue() {
        return new ReportQueue(transactions, authenticator, writeKeys, ciphers);
    }

    @Override
    public Optional<Answer> answer(byte[] request) {
        return timed(Watcher::answered, () -> responder.answer(request, false));
    }

    @Override
    public void answer(byte[] request, Callback<Optional<Answer>> callback) {
        responder.answer(request, false, () -> true, timedUntil(Watcher::answered, callback));
    }

    @Override
    public Optional<Answer> answerOverMqtt(byte[] request) {
        return timed(Watcher::answered, () -> responder.answer(request, true));
    }

    @Override
    public void answerOverMqtt(byte[] request, BooleanSupplier wanted, Callback<Optional<Answer>> callback) {
        responder.answer(request, true, wanted, timedUntil(Watcher::answered, callback));
    }

    @Override
    public Optional<Registration> register(byte[] listenRequest) {
        return timed(Watcher::answered, () -> responder.register(listenRequest));
    }

    @Override
    public boolean verifies(String topic, byte[] envelope) {
        return timed(Watcher::verified, () -> verifier.verify(topic, envelope));
    }

    @Override
    public void verifies(String topic, byte[] envelope, Callback<Boolean> callback) {
        verifier.verify(topic, envelope, timedUntil(Watcher::verified, callback));
    }

    @Override
    public boolean admits(String device, String mqttPassword) {
        return Ids.isValid(device) && BrokerLogins.admit(store, transactions, device, mqttPassword);
    }

    @Override
    public void loginFailed(String protocol, @Nullable String user, String address) {
        transactions.run(LockPlan.POLL, tx -> {
            boolean known = user != null
                    && Ids.isValid(user)
                    && tx.records().device(user).isPresent();
            tx.recordRepeatable(Event.loginFailed(protocol, known ? user : null, address));
            return true;
        });
    }

    @Override
    public void overQuota(String device, String code, String detail) {
        transactions.run(LockPlan.POLL, tx -> {
            tx.recordRepeatable(new Event(Event.Type.REFUSAL, code, "broker", device, null, null, null, detail));
            return true;
        });
    }

    @Override
    public Optional<String> writerOf(long keyId) {
        return store.transact(LockPlan.READ, records -> records.key(keyId).map(Key::writer));
    }

    @Override
    public Orphans orphansOf(Set<String> writers) {
        return store.transact(records -> Orphans.leftBy(writers, records));
    }

    @Override
    public TopicRights rightsOf(String device) {
        return rights.of(device, () -> transactions.run(LockPlan.READ, tx -> tx.rightsOf(device)));
    }

    @Override
    public void repeatHints(BiConsumer<String, byte[]> hints) {
        PendingNotices repeated = new PendingNotices();
        transactions.run(tx -> {
            tx.records().keysChangedUnderLease(tx.now()).forEach(key -> repeated.hintUsersOf(key, tx.records()));
            return true;
        });
        repeated.tellHints(hints);
    }

    @Override
    public void watch(Watcher watcher) {
        transactions.watch(watcher);
    }

    @Override
    public DeviceLimits limits() {
        return limits;
    }

    /** Takes the notices of the other services on this one's store. */
    public Watcher replicaWatcher() {
        return new Watcher() {
            @Override
            public void hint(String device, byte[] frame) {
                rights.forget(List.of(device));
                transactions.tellWatchers(watcher -> watcher.hintFromReplica(device, frame));
            }

            @Override
            public void loggedOut(String device) {
                rights.forget(List.of(device));
                transactions.tellWatchers(watcher -> watcher.loggedOut(device));
            }

            @Override
            public void rotated(String device, byte[] oldPasswordHash) {
                transactions.tellWatchers(watcher -> watcher.rotated(device, oldPasswordHash));
            }
        };
    }

    /** Call it for as long as those notices cannot arrive. */
    public void clearCaches() {
        rights.forgetAll();
        authenticator.forgetAll();
        verifier.forgetAll();
        transactions.tellWatchers(Watcher::missedReplicaNotices);
    }

    /** Call it when those notices, or another service's hints, may have been lost. */
    public void catchUp() {
        clearCaches();
        repeatHints((device, frame) -> transactions.tellWatchers(watcher -> watcher.hint(device, frame)));
    }

    private <T> T timed(ObjLongConsumer<Watcher> notice, Supplier<T> call) {
        long start = System.nanoTime();
        try {
            return call.get();
        } finally {
            tellTimeSince(start, notice);
        }
    }

    private <T> Callback<T> timedUntil(ObjLongConsumer<Watcher> notice, Callback<T> callback) {
        long start = System.nanoTime();
        return outcome -> {
            tellTimeSince(start, notice);
            callback.ended(outcome);
        };
    }

    private void tellTimeSince(long start, ObjLongConsumer<Watcher> notice) {
        long nanos = System.nanoTime() - start;
        transactions.tellWatchers(watcher -> notice.accept(watcher, nanos));
    }
}
