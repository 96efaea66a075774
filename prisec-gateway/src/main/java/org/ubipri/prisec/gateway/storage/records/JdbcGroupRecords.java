package org.ubipri.prisec.gateway.storage.records;

import java.util.List;
import java.util.Map;
import org.ubipri.prisec.gateway.storage.records.SiteEntries.Ref;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries.Kind;
import org.ubipri.prisec.keys.spi.store.GroupRecords;

/** The groups in SQL. */
final class JdbcGroupRecords implements GroupRecords {
    private final Sql sql;
    private final Map<String, List<String>> groupsByUser;
    private final Caches caches;

    JdbcGroupRecords(Sql sql, Caches caches) {
        this.caches = caches;
        this.groupsByUser = caches.byId(Kind.GROUPS_OF_USER);
        this.sql = sql;
    }

    @Override
    public boolean exists(String group) {
        return sql.exists("SELECT id FROM user_groups WHERE id = ?", group);
    }

    @Override
    public List<String> all() {
        return sorted("SELECT id FROM user_groups");
    }

    @Override
    public List<String> membersOf(String group) {
        return sorted("SELECT user_id FROM group_members WHERE group_id = ?", group);
    }

    @Override
    public List<String> groupsOf(String user) {
        return groupsByUser.computeIfAbsent(
                user, absent -> sorted("SELECT group_id FROM group_members WHERE user_id = ?", user));
    }

    @Override
    public List<String> devicesOf(String group) {
        return sorted("SELECT id FROM group_members JOIN devices ON owner = user_id WHERE group_id = ?", group);
    }

    @Override
    public void add(String group) {
        sql.update("INSERT INTO user_groups (id) VALUES (?)", group);
    }

    @Override
    public void delete(String group) {
        sql.update("DELETE FROM user_groups WHERE id = ?", group);
        new SiteEntries(sql).forget(Ref.of(SiteEntries.Kind.GROUP, group));
    }

    @Override
    public void addMember(String group, String user) {
        sql.update("INSERT INTO group_members (group_id, user_id) VALUES (?, ?)", group, user);
        caches.invalidate(Kind.GROUPS_OF_USER, user);
    }

    @Override
    public void removeMember(String group, String user) {
        sql.update("DELETE FROM group_members WHERE group_id = ? AND user_id = ?", group, user);
        caches.invalidate(Kind.GROUPS_OF_USER, user);
    }

    private List<String> sorted(String query, Object... values) {
        return sql.texts(query, values).stream().sorted().toList();
    }
}
