package org.ubipri.prisec.gateway.groups;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.web.request.Page;

/** Pages through the groups, on a connection that holds up no key request. */
@Component
final class GroupStore {
    private final Database database;

    GroupStore(Database database) {
        this.database = database;
    }

    /** How many users each has, in the order of their ids. With a {@code user}, only that one's groups. */
    Map<String, Long> sizes(Optional<String> user, Page page) {
        String query = "SELECT id, (SELECT COUNT(*) FROM group_members WHERE group_id = id) AS n FROM user_groups WHERE"
                + (user.isPresent() ? " id IN (SELECT group_id FROM group_members WHERE user_id = ?) AND" : "")
                + " id > ? ORDER BY id FETCH FIRST ? ROWS ONLY";
        Object[] values = Stream.concat(user.stream(), Stream.of(page.after(), page.toFetch()))
                .toArray();
        return database.browse(sql -> sql.map(query, row -> row.text("id"), row -> row.number("n"), values));
    }
}
