package org.ubipri.prisec.gateway.storage.records;

import java.util.List;
import java.util.function.Function;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.trail.TrailWriter;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeySecrets;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.StoreLock;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** The records on the connection that writes. It lists every write that takes less than the whole site, with its lock. */
public final class WritableRecords extends JdbcRecords {
    private static final int CHANGES_BETWEEN_STATISTICS = 500;

    private final Session session;
    private final Permissions permissions;

    /** What outlives the caches. */
    public interface Session {
        Permissions permissions();

        TrailWriter trail();

        /** Those of the transaction in hand. */
        Effects effects();

        /** An id that no other gateway takes. */
        long takeSharedKeyId();
    }

    public WritableRecords(Sql sql, MasterKey masterKey, Engine engine, Session session) {
        super(sql, masterKey, engine, new Caches(HeapPlan.OF_THIS_PROCESS.writerRows(), () -> session.effects().stale));
        this.session = session;
        this.permissions = session.permissions();
    }

    public TrailWriter trail() {
        requireSite();
        return session.trail();
    }

    @Override
    public void requireSite() {
        permissions.require(false);
    }

    @Override
    public void record(Event event) {
        if (permissions.holdsSite()) {
            session.trail().append(event);
        } else {
            session.effects().deferredEvents.add(event);
        }
        if (event.type() == Event.Type.CHANGE) {
            List<Event> changes = session.effects().changes;
            changes.add(event);
            if (changes.size() % CHANGES_BETWEEN_STATISTICS == 0 && permissions.holdsSite()) {
                engine.correctStatistics(sql);
            }
        }
    }

    @Override
    public void saveTime(long millis) {
        if (permissions.holdsSite()) {
            super.saveTime(millis);
        } else {
            session.effects().deferTime(millis);
        }
    }

    @Override
    public long takeKeyId() {
        long least = nextKeyId();
        long id = permissions.holdsSite() ? least : session.takeSharedKeyId();
        // The sequence is behind if keys were added by other means.
        permissions.require(id >= least);
        return id;
    }

    @Override
    public void addKey(Key key, KeySecrets secrets, RequestHeader createdFor) {
        permissions.writeIf(() -> mayChange(key), () -> super.addKey(key, secrets, createdFor));
    }

    @Override
    public void updateKey(Key key, long leasesEndBy) {
        permissions.writeIf(() -> mayChange(key), () -> super.updateKey(key, leasesEndBy));
        session.effects().changedKeys.add(key.id());
    }

    @Override
    public void addHolder(long keyId, String reader, long run) {
        permissions.writeIf(() -> holdsEnvironmentOf(keyId), () -> super.addHolder(keyId, reader, run));
    }

    @Override
    public void addSlotOwner(long keyId, int slot, long deviceNumber) {
        permissions.writeIf(() -> holdsEnvironmentOf(keyId), () -> super.addSlotOwner(keyId, slot, deviceNumber));
    }

    @Override
    public void putReadership(Readership readership) {
        changeReadersOf(readership.channel(), () -> super.putReadership(readership));
    }

    @Override
    public void deleteReadership(String channel, String device) {
        changeReadersOf(channel, () -> super.deleteReadership(channel, device));
    }

    @Override
    void changeReadersOf(String channel, Runnable write) {
        permissions.writeIf(() -> holds(StoreLock::environment, channel), write);
    }

    @Override
    public void putPresence(Presence presence) {
        permissions.writeIf(
                () -> permissions.holds(StoreLock.environment(presence.environment())),
                () -> super.putPresence(presence));
    }

    @Override
    public void deletePresence(String environment, Presence.Subject subject) {
        permissions.writeIf(
                () -> permissions.holds(StoreLock.environment(environment)),
                () -> super.deletePresence(environment, subject));
    }

    @Override
    public ReplayRecords replays() {
        return new JdbcReplayRecords(sql) {
            @Override
            public void putRun(long deviceNumber, long run, Run state) {
                permissions.writeIf(
                        () -> linkNumbered(deviceNumber)
                                .filter(link -> permissions.holds(StoreLock.device(link.device())))
                                .isPresent(),
                        () -> super.putRun(deviceNumber, run, state));
            }

            @Override
            public void noteAskedOverMqtt(long keyId) {
                permissions.writeIf(() -> mayChange(key(keyId).orElseThrow()), () -> super.noteAskedOverMqtt(keyId));
            }
        };
    }

    private boolean mayChange(Key key) {
        String channel = key.channel().id();
        return holds(StoreLock::environment, channel)
                || (holds(StoreLock::sharedEnvironment, channel) && permissions.holds(StoreLock.device(key.writer())));
    }

    private boolean holdsEnvironmentOf(long keyId) {
        return key(keyId)
                .filter(key -> holds(StoreLock::environment, key.channel().id()))
                .isPresent();
    }

    private boolean holds(Function<String, StoreLock> lock, String channel) {
        return channel(channel)
                .map(Channel::environment)
                .map(lock)
                .filter(permissions::holds)
                .isPresent();
    }
}
