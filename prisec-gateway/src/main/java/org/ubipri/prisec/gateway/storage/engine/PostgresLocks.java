package org.ubipri.prisec.gateway.storage.engine;

import java.util.HashSet;
import java.util.Set;
import org.ubipri.prisec.gateway.storage.sql.Sql;

/** The advisory locks by which the gateways on one PostgreSQL coordinate. A lock's key is the site and a number. */
final class PostgresLocks {
    /** Locks and notifications belong to a whole database. One of our tables' OIDs keeps two schemas' sites apart. */
    static final String SITE_OID = "'counters'::regclass::oid";

    /** Held for the length of a batch. */
    static final String BATCH = SITE_OID + "::int, 0";

    private static final int WRITER_NUMBER = 1;

    /** Shared by every gateway's writing connection for as long as that lives. */
    static final String WRITER = SITE_OID + "::int, " + WRITER_NUMBER;

    /** Shared by gateways with an outside broker, or held alone by one with its own. */
    static final String BROKER = SITE_OID + "::int, 2";

    /** So that the locks of a gateway that has vanished come free. */
    static final String DETECT_DEAD_PEERS = """
            SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
            -- Those do not end a connection on which the server is still sending.
            SET tcp_user_timeout = '11s';""";

    private PostgresLocks() {}

    /** The server's process ids of the gateways' writing connections. */
    static Set<Long> writers(Sql sql) {
        return new HashSet<>(sql.list(
                "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid = " + SITE_OID
                        + " AND objid = " + WRITER_NUMBER
                        + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
                row -> row.number("pid")));
    }
}
