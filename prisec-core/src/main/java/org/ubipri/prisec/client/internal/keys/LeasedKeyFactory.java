package org.ubipri.prisec.client.internal.keys;

import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.LruMap;

/** Turns the service's grants into keys, for writer and reader alike. */
public final class LeasedKeyFactory {
    private static final int HINTS_REMEMBERED = 256;

    private final LinkClient link;
    private final IntSupplier battery;
    private final Consumer<LeasedKey> granted;
    private final Map<Long, Long> hintedAt = new LruMap<>(HINTS_REMEMBERED);

    /** {@code granted} is called with each new key. */
    public LeasedKeyFactory(LinkClient link, IntSupplier battery, Consumer<LeasedKey> granted) {
        this.granted = granted;
        this.link = link;
        this.battery = battery;
    }

    /** The battery's charge as a request carries it. */
    int batteryPercent() {
        int percent = battery.getAsInt();
        return percent >= 0 && percent <= 100 ? percent : LinkRequest.UNKNOWN_BATTERY;
    }

    public void onHint(long keyId) {
        hintedAt.put(keyId, link.now());
    }

    /** Takes the reply to a WRITE or a READ; the exception carries its refusal. */
    LeasedKey accept(LinkReply reply, long sentAt) throws BadFrameException {
        if (!(reply instanceof LinkReply.Grant grant)) {
            throw new BadFrameException(((LinkReply.Refused) reply).reason());
        }
        try {
            LeasedKey key = new LeasedKey(grant, TopicFilter.parse(grant.scope()), sentAt, link, this::batteryPercent);
            // A hint can overtake the grant of the key that it is about.
            if (hintedAt.getOrDefault(key.id, Long.MIN_VALUE) >= sentAt) {
                key.onHint();
            }
            granted.accept(key);
            return key;
        } catch (InvalidInputException e) {
            throw new BadFrameException(Reason.MALFORMED);
        }
    }
}
