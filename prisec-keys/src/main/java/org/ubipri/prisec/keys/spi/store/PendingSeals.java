package org.ubipri.prisec.keys.spi.store;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.WireReader;
import org.ubipri.prisec.spi.protocol.WireWriter;

/**
 * The retained envelopes for one topic that the gateway has sealed and handed out, and that may still come back to be
 * published.
 *
 * @param base the value that they may replace; empty if the topic held no envelope
 * @param seals oldest first
 */
public record PendingSeals(Optional<Position> base, List<Position> seals) {
    /** As many as one batch can have. */
    private static final int MOST = 1000;

    public static final PendingSeals NONE = new PendingSeals(Optional.empty(), List.of());

    /** If the topic's value has changed by another way, the earlier ones are outdated. */
    public PendingSeals plus(List<Position> sealed, Optional<Position> held) {
        List<Position> all = new ArrayList<>(base.equals(held) ? seals : List.of());
        all.addAll(sealed);
        return new PendingSeals(held, all.subList(Math.max(0, all.size() - MOST), all.size()));
    }

    public PendingSeals after(Position published) {
        return new PendingSeals(Optional.of(published), seals.subList(seals.indexOf(published) + 1, seals.size()));
    }

    public long lastKeyId() {
        return seals.get(seals.size() - 1).keyId();
    }

    public byte[] encode() {
        WireWriter out = new WireWriter().u8(base.isPresent() ? 1 : 0);
        base.ifPresent(position -> out.var(position.keyId()).var(position.counter()));
        seals.forEach(position -> out.var(position.keyId()).var(position.counter()));
        return out.toBytes();
    }

    public static PendingSeals decode(byte[] stored) {
        try {
            WireReader in = new WireReader(stored, 0);
            Optional<Position> base = in.u8() == 0 ? Optional.empty() : Optional.of(new Position(in.var(), in.var()));
            List<Position> seals = new ArrayList<>();
            while (in.remaining() > 0) {
                seals.add(new Position(in.var(), in.var()));
            }
            return new PendingSeals(base, seals);
        } catch (BadFrameException e) {
            throw new IllegalStateException("a row of pending seals is damaged", e);
        }
    }
}
