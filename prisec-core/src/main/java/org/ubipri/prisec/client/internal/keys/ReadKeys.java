package org.ubipri.prisec.client.internal.keys;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.ReplayWindow;
import org.ubipri.prisec.spi.util.LruMap;
import org.ubipri.prisec.spi.util.TokenBucket;

/**
 * A reader's keys, fetched as messages name them. Anyone can send a message with a made-up key id, so requests that
 * bring no new key have a budget. Beyond it, messages wait.
 */
public final class ReadKeys {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());
    private static final long UPGRADE_PAUSE_MILLIS = 5000;
    private static final int KEYS_KEPT = 10_000;
    private static final int UNOPENED_KEPT = 4096;

    private static final int TRACES_KEPT = 100_000;
    private static final int ASKED_AT_ONCE = 32;
    private static final int REFUSALS_PER_SECOND = 50;
    private static final int REFUSAL_BURST = 1000;
    private static final long COMMAND_KEY_MARGIN_MILLIS = 60_000;
    private static final long REFETCH_SPACING_MILLIS = 1000;

    private final LinkClient link;
    private final LeasedKeyFactory leases;
    private final TokenBucket budget;
    private final RefusedKeys refusals;
    private final Map<Long, ReadKey> keys = new LruMap<>(KEYS_KEPT, this::onForgetting);
    private final ForgottenKeys forgotten = new ForgottenKeys(TRACES_KEPT);
    private final ReceivedCounters counters = new ReceivedCounters();
    private final Set<Long> asked = new HashSet<>();
    private long arrivals;
    private boolean warnedOfOldGateway;

    /** The window outlives a refusal, so that being granted the key again lets no message in twice. */
    public static final class ReadKey {
        public final LeasedKey lease;
        private final ReplayWindow window;

        /** The arrivals that wait for the key to be fetched again, and need not be tried meanwhile. */
        private final Set<Long> unopened = new HashSet<>();

        /** Messages up to this arrival, and any until that time, are rejected if they do not open, with no new fetch. */
        private long currentForArrival;

        private long currentUntil = Long.MIN_VALUE;

        private ReadKey(LeasedKey lease, ReplayWindow window, long lastArrival) {
            this.lease = lease;
            this.window = window;
            this.currentForArrival = lastArrival;
        }
    }

    public ReadKeys(LinkClient link, LeasedKeyFactory leases) {
        this.link = link;
        this.leases = leases;
        this.budget = new TokenBucket(REFUSALS_PER_SECOND, REFUSAL_BURST, link.now());
        this.refusals = new RefusedKeys(link);
    }

    /** Numbers a message that has just arrived. */
    public long nextArrival() {
        return ++arrivals;
    }

    /** The key of the message with this arrival number; null while it is being fetched or renewed. */
    @Nullable
    public ReadKey ready(long keyId, long arrival) throws BadFrameException {
        ReadKey key = held(keyId);
        if (key != null) {
            return key.lease.isReady() ? key : null;
        }
        Reason refusal = refusals.of(keyId, arrival);
        if (refusal != null) {
            throw new BadFrameException(refusal);
        }
        ask(keyId);
        return null;
    }

    /**
     * A message that does not open may be under a newer key with the same id, from a database that went back in time. So
     * the key is fetched again, and the result is null meanwhile. It is also null while {@code check} is pending.
     */
    public byte @Nullable [] open(
            ReadKey key, long arrival, Envelope envelope, String topic, byte[] binding, ProofCheck check)
            throws BadFrameException {
        if (!key.unopened.contains(arrival)) {
            try {
                return key.lease.open(envelope, topic, binding, check);
            } catch (BadFrameException e) {
                if (arrival <= key.currentForArrival || link.now() < key.currentUntil) {
                    throw e;
                }
            }
            if (key.unopened.size() < UNOPENED_KEPT) {
                key.unopened.add(arrival);
            }
        }
        ask(key.lease.id);
        return null;
    }

    /** Only for a message whose tag was right. */
    public void recordCounter(ReadKey key, String topic, long counter) throws BadFrameException {
        counters.accept(key.window, topic, counter);
    }

    /** Asks ahead for what a message needs that is not yet first in the queue. */
    public void prefetch(Envelope envelope, long arrival, String topic, ProofCheck check) {
        long keyId = envelope.keyId();
        ReadKey key = held(keyId);
        if (key != null) {
            key.lease.prepareFor(envelope, topic, check);
        } else if (asked.size() < ASKED_AT_ONCE / 2 && refusals.of(keyId, arrival) == null) {
            ask(keyId);
        }
    }

    @Nullable
    public String writerOf(long keyId) {
        ReadKey key = keys.get(keyId);
        return key == null ? null : key.lease.writer;
    }

    public void onHint(long keyId) {
        ReadKey key = keys.get(keyId);
        if (key != null) {
            key.lease.onHint();
        }
    }

    public void renewEarly() {
        keys.values().forEach(key -> key.lease.renewEarly());
    }

    public void onRightsChanged() {
        refusals.clear();
    }

    public void onReconnect() {
        refusals.clear();
        for (ReadKey key : keys.values()) {
            key.lease.onReconnect();
            key.currentUntil = Long.MIN_VALUE;
        }
    }

    /** A key whose renewal was refused is asked for again like any unknown one, since the right may have come back. */
    private @Nullable ReadKey held(long keyId) {
        ReadKey key = keys.get(keyId);
        return key == null || key.lease.refusal() != null ? null : key;
    }

    /** Requests a key, unless a request is already pending or the budget is used up. */
    private void ask(long keyId) {
        boolean tooMany = asked.size() >= ASKED_AT_ONCE && link.isSilent();
        if (!asked.contains(keyId) && !tooMany && budget.tryTake(link.now())) {
            askAt(link.now(), keyId);
        }
    }

    private void askAt(long notBefore, long keyId) {
        long lastArrival = arrivals;
        asked.add(keyId);
        link.askAt(
                notBefore,
                new LinkRequest.Read(keyId, LinkClient.ABILITIES, LinkClient.DECLARATION),
                (reply, sentAt) -> onReply(keyId, lastArrival, reply, sentAt));
    }

    /** A gateway that cannot read the request is older than this client. Rejecting the message would lose it. */
    private void awaitUpgrade(long keyId) {
        if (!warnedOfOldGateway) {
            warnedOfOldGateway = true;
            LOG.warning(
                    "messages wait, because the gateway cannot read this client's requests for keys; upgrade the gateway");
        }
        askAt(link.now() + UPGRADE_PAUSE_MILLIS, keyId);
    }

    private void onReply(long keyId, long lastArrival, LinkReply reply, long sentAt) {
        asked.remove(keyId);
        ReadKey held = held(keyId);
        try {
            LeasedKey lease = leases.accept(reply, sentAt);
            if (held == null || held.lease.fingerprint != lease.fingerprint) {
                keys.put(keyId, new ReadKey(lease, windowFor(lease), lastArrival));
                budget.giveBack();
                return;
            }
            lease.release();
        } catch (BadFrameException refusal) {
            if (refusal.reason() == Reason.BUSY) {
                return;
            }
            if (refusal.reason() == Reason.MALFORMED) {
                awaitUpgrade(keyId);
                return;
            }
            refusals.add(
                    keyId,
                    refusal.reason(),
                    reply instanceof LinkReply.Refused said ? said.unused() : null,
                    lastArrival);
        }
        if (held != null) {
            held.unopened.clear();
            held.currentForArrival = lastArrival;
            held.currentUntil = link.now() + REFETCH_SPACING_MILLIS;
        }
    }

    /** Counters belong to the key itself, and not to its id. */
    private ReplayWindow windowFor(LeasedKey lease) {
        ReadKey before = keys.get(lease.id);
        if (before != null && before.lease.fingerprint == lease.fingerprint) {
            lease.followOn(before.lease);
            return before.window;
        }
        if (before != null) {
            before.lease.supersede();
            forgotten.add(lease.id, before.lease.fingerprint, before.window);
        }
        return forgotten.windowFor(lease.id, lease.fingerprint, lease.kind);
    }

    private void onForgetting(ReadKey key) {
        LeasedKey lease = key.lease;
        lease.release();
        forgotten.add(lease.id, lease.fingerprint, key.window);
        if (lease.isCommandKey() && !lease.endedBefore(link.now() - COMMAND_KEY_MARGIN_MILLIS)) {
            link.startNewRun();
        }
    }
}
