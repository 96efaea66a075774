package org.ubipri.prisec.gateway.storage.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashSet;
import java.util.Set;
import java.util.zip.CRC32;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.store.StoreLock;

/** The advisory locks by which the gateways on one PostgreSQL coordinate. A lock's key is the site and a number. */
final class PostgresLocks {
    /** Locks and notifications belong to a whole database. One of our tables' OIDs keeps two schemas' sites apart. */
    static final String SITE_OID = "'counters'::regclass::oid";

    /** Held for the length of a batch: alone by one that has the whole site, and shared by all others. */
    static final String SITE = SITE_OID + "::int, 0";

    private static final int WRITER_NUMBER = 1;

    /** Shared by every gateway's writing connection for as long as that lives. */
    static final String WRITER = SITE_OID + "::int, " + WRITER_NUMBER;

    /** Shared by gateways with an outside broker, or held alone by one with its own. */
    static final String BROKER = SITE_OID + "::int, 2";

    /** Held by a batch that shares the site while it commits, which puts commits and their events in one order. */
    static final String COMMIT = SITE_OID + "::int, 3";

    /** So that the locks of a gateway that has vanished come free. */
    static final String DETECT_DEAD_PEERS = """
            SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
            -- Those do not end a connection on which the server is still sending.
            SET tcp_user_timeout = '11s';""";

    private PostgresLocks() {}

    /** Negative, unlike those above. Two parts that get the same number merely wait for each other. */
    static int numberOf(StoreLock lock) {
        CRC32 crc = new CRC32();
        crc.update((lock.kind() + " " + lock.id()).getBytes(UTF_8));
        return (int) crc.getValue() | Integer.MIN_VALUE;
    }

    /** The server's process ids of the gateways' writing connections. */
    static Set<Long> writers(Sql sql) {
        return new HashSet<>(sql.list(
                "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid = " + SITE_OID
                        + " AND objid = " + WRITER_NUMBER
                        + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
                row -> row.number("pid")));
    }
}
