package org.ubipri.prisec.gateway.storage.trail;

import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.rollback.Mark;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.store.Event;

/**
 * Adds to the trail and prunes it, on the connection that writes. Only one batch at a time does so, even across
 * gateways, so the head is kept in memory and stored once for each batch, within its commit.
 */
public final class TrailWriter {
    private static final Logger LOG = LoggerFactory.getLogger(TrailWriter.class);
    private static final String ACTOR = "gateway";
    private static final String INSERT =
            "INSERT INTO events (" + EventRow.COLUMNS + ", chain_tag) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

    private final Sql sql;
    private final MasterKey masterKey;
    private final TrailKeys keys;
    private TrailHead head = TrailHead.EMPTY;
    private @Nullable TrailHead stored;

    /** The lowest id that may be taken, or 0 if that is not known. A forged row must not stop the gateway. */
    private long nextTaken;

    public TrailWriter(Sql sql, MasterKey masterKey) {
        this.sql = sql;
        this.masterKey = masterKey;
        this.keys = new TrailKeys(sql, masterKey);
    }

    /**
     * Call it in the first batch, and whenever another gateway has written. A head that is missing, altered or behind
     * {@code marked} is recorded as a break before anything is built on it.
     */
    public void load(Mark.LastEvent marked) {
        stored = sql.one(
                        "SELECT state, mac FROM trail_head WHERE id = 1",
                        row -> Optional.ofNullable(row.bytes("state"))
                                .filter(state -> MessageDigest.isEqual(keys.macOfHead(state), row.bytes("mac"))))
                .flatMap(state -> state.map(TrailHead::decode))
                .orElse(null);
        if (stored == null && marked.id() == 0 && hasNeverBeenChained()) {
            begin();
        } else if (stored == null) {
            restart(marked, "the head of the trail was removed or altered");
        } else if (stored.lastId() < marked.id()) {
            restart(marked, "the head of the trail was put back from event " + marked.id() + " to " + stored.lastId());
        } else {
            head = stored;
            if (!holds(marked)) {
                recordBreak("event " + marked.id() + " is not the one that this gateway has seen");
            }
        }
    }

    public TrailHead head() {
        return head;
    }

    /** Empty unless a gateway wrote exactly this row. */
    public Optional<ChainedEvent> authenticate(StoredEvent row) {
        return keys.authenticate(row);
    }

    /** The next rows from this id on, as this transaction sees them. */
    public List<StoredEvent> page(long from) {
        return StoredEvent.page(sql, from);
    }

    /** For another thread. */
    public TrailKeys copyOfKeys() {
        return new TrailKeys(sql, masterKey);
    }

    public void append(Event event) {
        sql.update(INSERT, chain(event));
    }

    public void appendAll(List<Event> events) {
        if (!events.isEmpty()) {
            sql.updateEach(INSERT, events.stream().map(this::chain).toList());
        }
    }

    /** Moves the head on, and returns the event's row. */
    private Object[] chain(Event event) {
        ChainedEvent chained = keys.chain(EventRow.of(nextId(), System.currentTimeMillis(), event), head);
        List<@Nullable Object> values = new ArrayList<>(chained.row().values());
        values.add(chained.chainTag());
        head = head.appended(chained);
        return values.toArray();
    }

    /** Deletes the oldest events of their categories. Pruning hides no tampering: a gap before one is recorded. */
    public void prune(List<ChainedEvent> oldest) {
        long missing = 0;
        for (ChainedEvent event : oldest) {
            if (missing == 0 && !event.previous().equals(head.start(event.category()))) {
                missing = event.self().id();
            }
            // A pruned event that has been put back must not take the start back with it.
            if (event.self().position() > head.start(event.category()).position()) {
                head = head.pruned(event);
            }
        }
        sql.updateEach(
                "DELETE FROM events WHERE id = ?",
                oldest.stream().map(event -> new Object[] {event.row().id()}).toList());
        if (missing != 0) {
            recordBreak("pruning found the chain broken before event " + missing);
        }
    }

    /** Deletes what is left below an id once every authentic event there has been pruned. */
    public void pruneForgedBefore(long id) {
        int forged = sql.update("DELETE FROM events WHERE id < ?", id);
        if (forged > 0) {
            recordBreak("pruning found " + forged + " events before " + id + " that no gateway had left there");
        }
    }

    /** Follows a rollback to the point at which the head was {@code earlier}. */
    public void rollBackTo(TrailHead earlier) {
        head = earlier;
        nextTaken = 0;
    }

    /** Ends the use of this writer's master key, and stores the head under the next. Call it after the rewrapping. */
    public Mark.LastEvent saveUnder(MasterKey next) {
        TrailKeys.keepEarlier(sql, head.lastId(), masterKey, next);
        store(new TrailKeys(sql, next));
        return head.lastEvent();
    }

    /** Call it before each commit. The result is for the high-water mark. */
    public Mark.LastEvent save() {
        if (!head.equals(stored)) {
            store(keys);
        }
        return head.lastEvent();
    }

    private void store(TrailKeys under) {
        byte[] state = head.encode();
        sql.upsert(
                "UPDATE trail_head SET state = ?, mac = ? WHERE id = 1",
                "INSERT INTO trail_head (id, state, mac) VALUES (1, ?, ?)",
                state,
                under.macOfHead(state));
        stored = head;
    }

    private long nextId() {
        long id = head.lastId() + 1;
        while (id >= nextTaken) {
            nextTaken = sql.optionalNumber(
                            "SELECT id FROM events WHERE id >= ? ORDER BY id FETCH FIRST 1 ROWS ONLY", id)
                    .orElse(Long.MAX_VALUE);
            id += nextTaken == id ? 1 : 0;
        }
        return id;
    }

    /** Only the master key can make a check value, so stripping the tags does not pass for an upgrade. */
    private boolean hasNeverBeenChained() {
        return Engine.checkValueIn(sql).map(masterKey::isFromBeforeChains).orElseGet(() -> !hasEvents());
    }

    private boolean hasEvents() {
        return sql.exists("SELECT id FROM events FETCH FIRST 1 ROWS ONLY");
    }

    private void begin() {
        sql.update("UPDATE master_key SET check_value = ?", (Object) masterKey.checkValue());
        head = TrailHead.EMPTY;
        if (hasEvents()) {
            LOG.info("Tagging the events of the audit trail, once. A long trail takes minutes");
            head = TrailScan.tagAll(sql, keys);
            String detail = "the events up to " + head.lastId() + " are older than their tags";
            append(Event.change("TRAIL_CHAINED", ACTOR, null, null, detail));
        }
    }

    /** The ids of the events that are lost are skipped, so that verification names them. */
    private void restart(Mark.LastEvent marked, String cause) {
        TrailHead left = TrailScan.salvage(sql, keys);
        head = left.withIds(Math.max(left.lastId(), marked.id()), left.gaplessAfter());
        recordBreak(cause);
    }

    /** Whether the head has grown from the marked event, and not from an earlier one. */
    private boolean holds(Mark.LastEvent marked) {
        if (marked.id() == 0 || marked.id() == head.lastId()) {
            return marked.id() == 0 || marked.equals(head.lastEvent());
        }
        return StoredEvent.withId(sql, marked.id())
                .map(row -> keys.authenticate(row)
                        .filter(event -> event.self().tagHigh() == marked.tag())
                        .isPresent())
                .orElse(marked.id() <= head.gaplessAfter());
    }

    private void recordBreak(String cause) {
        LOG.error("The audit trail has been tampered with: {}", cause);
        append(Event.change(EventCategory.TRAIL_BROKEN, ACTOR, null, null, cause));
    }
}
