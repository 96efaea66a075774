package org.ubipri.prisec.gateway.storage.rollback;

/**
 * How far a gateway has seen its database come.
 *
 * @param epoch see {@code Counters#EPOCH}
 */
public record Mark(Commit commit, long epoch, long lastKeyId, long lastDeviceNumber) {
    static final Mark NONE = new Mark(Commit.NONE, 0, 0, 0);

    /** Stands for a file that cannot be read. No database holds its commit. */
    static final Mark DAMAGED = new Mark(new Commit(0, Long.MAX_VALUE), 0, 0, 0);
}
