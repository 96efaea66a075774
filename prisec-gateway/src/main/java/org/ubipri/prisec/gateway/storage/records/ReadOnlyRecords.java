package org.ubipri.prisec.gateway.storage.records;

import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.LocksNeededException;
import org.ubipri.prisec.keys.spi.store.Readership;

/** The records on a connection that only reads. Every write ends its transaction, which the writer then repeats. */
public final class ReadOnlyRecords extends JdbcRecords {
    public ReadOnlyRecords(Sql sql, MasterKey masterKey, Engine engine) {
        super(sql, masterKey, engine, new Caches(HeapPlan.OF_THIS_PROCESS.readerRows(), StaleEntries::new));
        sql.checkWritesWith(ReadOnlyRecords::refuse);
    }

    @Override
    public boolean isReadOnly() {
        return true;
    }

    @Override
    public void requireWriting() {
        refuse();
    }

    @Override
    public void requireSite() {
        refuse();
    }

    @Override
    public void record(Event event) {
        refuse();
    }

    /** It would count the reader in its caches before it came to write. */
    @Override
    public void putReadership(Readership readership) {
        refuse();
    }

    private static void refuse() {
        throw new LocksNeededException();
    }
}
