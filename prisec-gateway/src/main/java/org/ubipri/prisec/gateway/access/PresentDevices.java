package org.ubipri.prisec.gateway.access;

import java.util.Collections;
import java.util.List;

/**
 * SQL for the devices that have a level in an environment, even BLOCKED, by the same precedence as the key service's. It
 * goes by the hours that keys have followed, so it lags for the few seconds that a large shift's change takes.
 */
final class PresentDevices {
    private static final String NO_OWN_LEVEL = hasNoLevel("DEVICE", "d.id");

    /** Its parameters are {@link #valuesFor} the environment. */
    static final String TABLE = """
            (SELECT d.id, d.owner, d.profile, d.report_topic, p.reviewed_level AS level
            FROM presences p JOIN devices d ON d.id = p.subject
            WHERE p.environment = ? AND p.kind = 'DEVICE' AND p.reviewed_level IS NOT NULL
            UNION ALL
            SELECT d.id, d.owner, d.profile, d.report_topic, p.reviewed_level AS level
            FROM presences p JOIN devices d ON d.owner = p.subject
            WHERE p.environment = ? AND p.kind = 'USER' AND p.reviewed_level IS NOT NULL AND %1$s
            UNION ALL
            SELECT d.id, d.owner, d.profile, d.report_topic, p.level
            FROM (SELECT p.environment, m.user_id,
                    CASE MAX(CASE p.reviewed_level
                        WHEN 'GUEST' THEN 1 WHEN 'BASIC' THEN 2 WHEN 'ADVANCED' THEN 3 WHEN 'ADMIN' THEN 4 ELSE 5 END)
                    WHEN 1 THEN 'GUEST' WHEN 2 THEN 'BASIC' WHEN 3 THEN 'ADVANCED' WHEN 4 THEN 'ADMIN' ELSE 'BLOCKED'
                    END AS level
                FROM presences p JOIN group_members m ON m.group_id = p.subject
                WHERE p.environment = ? AND p.kind = 'GROUP' AND p.reviewed_level IS NOT NULL
                GROUP BY p.environment, m.user_id) p
            LEFT JOIN devices d ON d.owner = p.user_id
            WHERE d.id IS NOT NULL AND %1$s AND %2$s) present""".formatted(NO_OWN_LEVEL, hasNoLevel("USER", "d.owner"));

    private PresentDevices() {}

    static List<String> valuesFor(String environment) {
        return Collections.nCopies(3, environment);
    }

    private static String hasNoLevel(String kind, String subject) {
        return "NOT EXISTS (SELECT 1 FROM presences own WHERE own.environment = p.environment AND own.kind = '" + kind
                + "' AND own.subject = " + subject + " AND own.reviewed_level IS NOT NULL)";
    }
}
