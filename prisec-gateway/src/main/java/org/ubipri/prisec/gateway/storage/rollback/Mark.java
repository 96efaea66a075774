package org.ubipri.prisec.gateway.storage.rollback;

/**
 * How far a gateway has seen its database come.
 *
 * @param epoch see {@code Counters#EPOCH}
 */
public record Mark(Commit commit, long epoch, long lastKeyId, long lastDeviceNumber, LastEvent lastEvent) {
    static final Mark NONE = new Mark(Commit.NONE, 0, 0, 0, LastEvent.NONE);

    /** Stands for a file that cannot be read. No database holds its commit. */
    static final Mark DAMAGED = new Mark(new Commit(0, Long.MAX_VALUE), 0, 0, 0, LastEvent.NONE);

    /** For a mark of the same database. */
    Mark raisedTo(Mark next) {
        Mark later = next.commit.number() >= commit.number() ? next : this;
        return new Mark(
                later.commit,
                later.epoch,
                Math.max(lastKeyId, next.lastKeyId),
                Math.max(lastDeviceNumber, next.lastDeviceNumber),
                next.lastEvent.id() >= lastEvent.id() ? next.lastEvent : lastEvent);
    }

    /** The newest event of the audit trail, with the first 64 bits of its tag. */
    public record LastEvent(long id, long tag) {
        public static final LastEvent NONE = new LastEvent(0, 0);
    }
}
