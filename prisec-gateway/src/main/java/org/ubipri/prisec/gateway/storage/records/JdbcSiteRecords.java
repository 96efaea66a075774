package org.ubipri.prisec.gateway.storage.records;

import static java.util.Objects.requireNonNull;

import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.records.SiteEntries.Ref;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries.Kind;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.ChannelIndex;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.GroupRecords;
import org.ubipri.prisec.keys.spi.store.HoursRecords;
import org.ubipri.prisec.keys.spi.store.SiteRecords;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.keys.spi.store.SiteRecords.VersionedPolicy;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.util.LruMap;
import org.ubipri.prisec.suite.Suite;

/** The part of {@link JdbcRecords} that holds the site. */
abstract class JdbcSiteRecords implements SiteRecords {
    private static final int CACHED_DOCUMENTS = 1024;

    final Sql sql;
    final MasterKey masterKey;
    final Caches caches;
    ChannelVersions channels;

    private final Map<String, Optional<Calibration>> calibrations = new LruMap<>(CACHED_DOCUMENTS);
    private final Map<String, DeviceProfile> profiles = new LruMap<>(CACHED_DOCUMENTS);
    private final Map<String, Optional<Environment>> environments;
    private final Map<String, Optional<Device>> devices;
    private final JdbcPresences presences;
    private final JdbcGroupRecords groups;
    private final JdbcLinks links;
    private @Nullable VersionedPolicy policy;

    JdbcSiteRecords(Sql sql, MasterKey masterKey, Caches caches) {
        this.caches = caches;
        this.sql = sql;
        this.masterKey = masterKey;
        this.channels = new ChannelVersions(sql);
        this.presences = new JdbcPresences(sql, caches);
        this.groups = new JdbcGroupRecords(sql, caches);
        this.links = new JdbcLinks(sql, masterKey, caches);
        this.environments = caches.byId(Kind.ENVIRONMENT);
        this.devices = caches.byId(Kind.DEVICE);
        caches.evictWith(Kind.POLICY, all -> policy = null);
        caches.evictWith(Kind.CALIBRATIONS, calibrations::remove);
        caches.evictWith(Kind.CHANNELS, all -> channels = new ChannelVersions(sql));
    }

    @Override
    public VersionedPolicy policy() {
        if (policy == null) {
            policy = sql.one(
                            "SELECT * FROM policies ORDER BY version DESC FETCH FIRST ROW ONLY",
                            row -> new VersionedPolicy(row.number("version"), Policy.parse(row.text("document"))))
                    .orElseGet(() -> new VersionedPolicy(0, Policy.defaults()));
        }
        return policy;
    }

    @Override
    public void savePolicy(Policy next, String actor) {
        long version = policy().version() + 1;
        sql.update(
                "INSERT INTO policies (version, saved_at, actor, document) VALUES (?, ?, ?, ?)",
                version,
                System.currentTimeMillis(),
                actor,
                next.toJson());
        policy = new VersionedPolicy(version, next);
        caches.invalidateElsewhere(Kind.POLICY, "");
    }

    @Override
    public Optional<Calibration> calibration(Calibrated subject) {
        return calibrations.computeIfAbsent(
                cacheKeyOf(subject),
                absent -> sql.one(
                        "SELECT csv FROM calibrations WHERE kind = ? AND subject = ?",
                        row -> Calibration.parse(row.text("csv")),
                        kindOf(subject),
                        subject.id()));
    }

    @Override
    public void putCalibration(Calibrated subject, Calibration calibration) {
        sql.upsert(
                "UPDATE calibrations SET csv = ? WHERE kind = ? AND subject = ?",
                "INSERT INTO calibrations (csv, kind, subject) VALUES (?, ?, ?)",
                calibration.toCsv(),
                kindOf(subject),
                subject.id());
        caches.invalidate(Kind.CALIBRATIONS, cacheKeyOf(subject));
    }

    @Override
    public void deleteCalibration(Calibrated subject) {
        sql.update("DELETE FROM calibrations WHERE kind = ? AND subject = ?", kindOf(subject), subject.id());
        caches.invalidate(Kind.CALIBRATIONS, cacheKeyOf(subject));
    }

    @Override
    public Optional<Environment> environment(String id) {
        return environments.computeIfAbsent(
                id, absent -> sql.one("SELECT * FROM environments WHERE id = ?", JdbcSiteRecords::readEnvironment, id));
    }

    @Override
    public List<Environment> environments() {
        return sql.list("SELECT * FROM environments ORDER BY id", JdbcSiteRecords::readEnvironment);
    }

    @Override
    public void putEnvironment(Environment environment) {
        ZoneId zone = environment.givenTimeZone();
        Set<LocalDate> holidays = environment.givenHolidays();
        sql.upsert(
                "UPDATE environments SET type = ?, time_zone = ?, holidays = ? WHERE id = ?",
                "INSERT INTO environments (type, time_zone, holidays, id) VALUES (?, ?, ?, ?)",
                environment.type(),
                zone == null ? null : zone.getId(),
                holidays == null
                        ? null
                        : holidays.stream().map(LocalDate::toString).collect(Collectors.joining(" ")),
                environment.id());
        caches.invalidate(Kind.ENVIRONMENT, environment.id());
    }

    @Override
    public void deleteEnvironment(String id) {
        sql.update("DELETE FROM environments WHERE id = ?", id);
        caches.invalidate(Kind.ENVIRONMENT, id);
        new SiteEntries(sql).forget(Ref.of(SiteEntries.Kind.ENVIRONMENT, id));
    }

    @Override
    public Optional<Channel> channel(String id) {
        return channels.find(id);
    }

    @Override
    public Collection<Channel> channels() {
        return channels.all();
    }

    @Override
    public ChannelIndex channelIndex() {
        return channels.index();
    }

    @Override
    public void putChannel(Channel channel) {
        channels.put(channel);
        caches.invalidateElsewhere(Kind.CHANNELS, "");
    }

    @Override
    public Optional<Device> device(String id) {
        return devices.computeIfAbsent(
                id, absent -> sql.one("SELECT * FROM devices WHERE id = ?", this::readDevice, id));
    }

    @Override
    public List<Device> devices(String afterId, int limit) {
        return sql.list(
                "SELECT * FROM devices WHERE id > ? ORDER BY id FETCH FIRST ? ROWS ONLY",
                this::readDevice,
                afterId,
                limit);
    }

    @Override
    public List<String> devicesOwnedBy(String user) {
        return sql.texts("SELECT id FROM devices WHERE owner = ? ORDER BY owner, id", user);
    }

    @Override
    public void putDevice(Device device) {
        Set<Suite> suites = device.suites();
        sql.upsert(
                "UPDATE devices SET owner = ?, profile = ?, suites = ?, report_topic = ?, profile_source = ? WHERE id = ?",
                "INSERT INTO devices (owner, profile, suites, report_topic, profile_source, id) VALUES (?, ?, ?, ?, ?, ?)",
                device.owner(),
                Json.write(device.profileDocument()),
                suites == null ? null : Sql.numbersOf(suites),
                device.reportTopic(),
                device.profileSource(),
                device.id());
        caches.invalidate(Kind.DEVICE, device.id());
    }

    @Override
    public void deleteDevice(String id) {
        sql.update("DELETE FROM devices WHERE id = ?", id);
        sql.update("DELETE FROM device_status WHERE device = ?", id);
        caches.invalidate(Kind.DEVICE, id);
        new SiteEntries(sql).forget(Ref.of(SiteEntries.Kind.DEVICE, id));
    }

    @Override
    public void noteDeletion(String device, long nextKeyId) {
        sql.upsert(
                "UPDATE deleted_devices SET next_key_id = ? WHERE id = ?",
                "INSERT INTO deleted_devices (next_key_id, id) VALUES (?, ?)",
                nextKeyId,
                device);
    }

    @Override
    public long nextKeyIdAtDeletionOf(String device) {
        return sql.optionalNumber("SELECT next_key_id FROM deleted_devices WHERE id = ?", device)
                .orElse(0L);
    }

    @Override
    public GroupRecords groups() {
        return groups;
    }

    @Override
    public HoursRecords hours() {
        return presences;
    }

    @Override
    public List<Presence> presencesOf(Subject subject) {
        return presences.of(subject);
    }

    @Override
    public List<Presence> presencesIn(String environment) {
        return presences.in(environment);
    }

    @Override
    public List<Presence> presencesEndedBy(long now) {
        return presences.endedBy(now);
    }

    @Override
    public void putPresence(Presence presence) {
        presences.save(presence);
    }

    @Override
    public void deletePresence(String environment, Subject subject) {
        presences.delete(environment, subject);
    }

    @Override
    public long takeDeviceNumbers(int count) {
        long last = lastDeviceNumber();
        Counters.DEVICE_NUMBER.set(sql, last + count);
        return last + 1;
    }

    @Override
    public long lastDeviceNumber() {
        return Counters.DEVICE_NUMBER.get(sql);
    }

    @Override
    public Optional<LinkState> linkOf(String device) {
        return links.of(device);
    }

    @Override
    public List<LinkState> linksOf(String device) {
        return links.allOf(device);
    }

    @Override
    public boolean hasOpenEnrolment(String device, long now) {
        return new Enrolments(sql).isOpen(device, now);
    }

    @Override
    public void deleteEnrolment(String device) {
        new Enrolments(sql).delete(device);
    }

    @Override
    public Optional<LinkState> linkNumbered(long number) {
        return links.numbered(number);
    }

    @Override
    public LinkSecrets secretsOf(LinkState link) {
        return links.secretsOf(link);
    }

    @Override
    public void addLink(LinkState link, LinkSecrets secrets) {
        links.add(link, secrets);
        sql.update(
                "UPDATE devices SET enrolling_token = NULL WHERE id = ? AND enrolling_token IS NOT NULL",
                link.device());
    }

    @Override
    public void updateLink(LinkState link) {
        links.update(link);
    }

    @Override
    public void deleteLink(LinkState link) {
        links.delete(link);
        new JdbcReportRecords(sql).forget(link.number());
    }

    private Device readDevice(Row row) {
        return new Device(
                row.text("id"),
                profiles.computeIfAbsent(
                        row.text("profile"), json -> Device.readProfile(requireNonNull(Json.parse(json)))),
                row.orNull("owner", row::text),
                row.orNull("suites", row::suites),
                row.orNull("report_topic", row::text),
                Device.ProfileSource.valueOf(row.text("profile_source")));
    }

    private static Environment readEnvironment(Row row) {
        return new Environment(
                row.text("id"),
                EnvironmentType.valueOf(row.text("type")),
                row.orNull("time_zone", column -> ZoneId.of(row.text(column))),
                row.orNull("holidays", column -> datesIn(row.text(column))));
    }

    private static Set<LocalDate> datesIn(String text) {
        return Stream.of(text.split(" ", -1))
                .filter(date -> !date.isEmpty())
                .map(LocalDate::parse)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static String cacheKeyOf(Calibrated subject) {
        return kindOf(subject) + ":" + subject.id();
    }

    private static String kindOf(Calibrated subject) {
        return subject.isProfile() ? "PROFILE" : "DEVICE";
    }
}
