package org.ubipri.prisec.gateway.storage.rollback;

import java.util.Map;

/** One commit that wrote. A database that holds it holds every earlier one too. */
public record Commit(long session, long number) {
    /** Before the first. Every database holds it. */
    static final Commit NONE = new Commit(0, 0);

    /** {@code lastCommits} gives the number of each session's last commit. */
    public boolean isIn(Map<Long, Long> lastCommits) {
        return lastCommits.getOrDefault(session, 0L) >= number;
    }
}
