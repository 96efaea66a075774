package org.ubipri.prisec.gateway.storage.trail;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import javax.crypto.Mac;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.masterkey.WrappedColumn;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/**
 * Makes and checks the trail's tags. New events and the head are always under keys that are derived from the present
 * master key, so nothing in the database can bring an earlier key back into use. Not thread-safe.
 */
public final class TrailKeys {
    private static final String EVENTS = "prisec trail events 1";
    private static final String HEAD = "prisec trail head 1";
    private static final EventCategory[] CATEGORIES = EventCategory.values();

    private final Mac present;
    private final Mac head;
    private final NavigableMap<Long, Mac> earlierByLastEvent = new TreeMap<>();
    private final ByteBuffer scratch = ByteBuffer.allocate(1 + EventRef.BYTES);

    /** An earlier key that has been altered is left out, which shows in the events that it tagged. */
    TrailKeys(Sql sql, MasterKey masterKey) {
        present = MasterKey.hmac(masterKey.derive(EVENTS));
        head = MasterKey.hmac(masterKey.derive(HEAD));
        sql.map(
                        "SELECT last_event, material FROM earlier_trail_keys",
                        row -> row.number("last_event"),
                        row -> row.bytes("material"))
                .forEach((last, wrapped) -> masterKey
                        .tryUnwrap(wrapped, WrappedColumn.placeOfTrailKey(last))
                        .ifPresent(key -> earlierByLastEvent.put(last, MasterKey.hmac(key))));
    }

    /** Keeps what is needed to check the events up to {@code lastEvent} once {@code from} is gone. */
    static void keepEarlier(Sql sql, long lastEvent, MasterKey from, MasterKey to) {
        KeyMaterial key = from.derive(EVENTS);
        sql.update(
                "INSERT INTO earlier_trail_keys (last_event, material) VALUES (?, ?)",
                lastEvent,
                to.wrap(key, WrappedColumn.placeOfTrailKey(lastEvent)));
    }

    /** Empty unless a gateway wrote exactly this row. */
    public Optional<ChainedEvent> authenticate(StoredEvent stored) {
        byte[] found = stored.chainTag();
        if (found == null
                || found.length != ChainedEvent.CHAIN_TAG_BYTES
                || Byte.toUnsignedInt(found[0]) >= CATEGORIES.length) {
            return Optional.empty();
        }
        Map.Entry<Long, Mac> earlier =
                earlierByLastEvent.ceilingEntry(stored.row().id());
        ChainedEvent expected = chain(
                earlier == null ? present : earlier.getValue(),
                stored.row(),
                CATEGORIES[found[0]],
                EventRef.read(ByteBuffer.wrap(found, 1, EventRef.BYTES)));
        return MessageDigest.isEqual(expected.chainTag(), found) ? Optional.of(expected) : Optional.empty();
    }

    /** Tags a row as the next of its category. */
    ChainedEvent chain(EventRow row, TrailHead after) {
        EventCategory category = EventCategory.of(row);
        return chain(present, row, category, after.end(category));
    }

    byte[] macOfHead(byte[] state) {
        return head.doFinal(state);
    }

    /** Each column has its length in front, so no text can pass from one to the next. */
    private ChainedEvent chain(Mac mac, EventRow row, EventCategory category, EventRef previous) {
        mac.update(
                previous.writeTo(scratch.clear().put((byte) category.ordinal())).flip());
        for (Object value : row.values()) {
            byte[] text = value == null ? new byte[0] : value.toString().getBytes(UTF_8);
            mac.update(scratch.clear().putInt(value == null ? -1 : text.length).flip());
            mac.update(text);
        }
        ByteBuffer tag = ByteBuffer.wrap(mac.doFinal());
        return new ChainedEvent(
                row, category, previous, new EventRef(row.id(), previous.position() + 1, tag.getLong(), tag.getLong()));
    }
}
