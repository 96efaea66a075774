package org.ubipri.prisec.gateway.access;

import java.util.Collections;
import java.util.List;

/**
 * SQL for the devices that have a level in an environment, even BLOCKED, by the same precedence as the key service's. It
 * goes by the hours that keys have followed, so it lags for the few seconds that a large shift's change takes.
 */
final class PresentDevices {
    /** Its parameters are {@link #valuesFor} the environment. */
    static final String TABLE = """
            (SELECT d.id, d.owner, d.profile, d.report_topic, p.reviewed_level AS level
            FROM presences p JOIN devices d ON d.id = p.subject
            WHERE p.environment = ? AND p.kind = 'DEVICE' AND p.reviewed_level IS NOT NULL
            UNION ALL
            SELECT d.id, d.owner, d.profile, d.report_topic, p.reviewed_level AS level
            FROM presences p JOIN devices d ON d.owner = p.subject %1$s
            WHERE p.environment = ? AND p.kind = 'USER' AND p.reviewed_level IS NOT NULL AND own.subject IS NULL
            UNION ALL
            SELECT d.id, d.owner, d.profile, d.report_topic, p.level
            FROM (SELECT p.environment, m.user_id,
                    CASE MAX(CASE p.reviewed_level
                        WHEN 'GUEST' THEN 1 WHEN 'BASIC' THEN 2 WHEN 'ADVANCED' THEN 3 WHEN 'ADMIN' THEN 4 ELSE 5 END)
                    WHEN 1 THEN 'GUEST' WHEN 2 THEN 'BASIC' WHEN 3 THEN 'ADVANCED' WHEN 4 THEN 'ADMIN' ELSE 'BLOCKED'
                    END AS level
                FROM presences p JOIN group_members m ON m.group_id = p.subject %2$s
                WHERE p.environment = ? AND p.kind = 'GROUP' AND p.reviewed_level IS NOT NULL AND own.subject IS NULL
                GROUP BY p.environment, m.user_id) p
            LEFT JOIN devices d ON d.owner = p.user_id %1$s
            WHERE d.id IS NOT NULL AND own.subject IS NULL) present""".formatted(joinOwnLevel("DEVICE", "d.id"), joinOwnLevel("USER", "m.user_id"));

    private PresentDevices() {}

    static List<String> valuesFor(String environment) {
        return Collections.nCopies(3, environment);
    }

    /** H2 runs a join faster than a NOT EXISTS for each row. */
    private static String joinOwnLevel(String kind, String subject) {
        return "LEFT JOIN presences own ON own.environment = p.environment AND own.kind = '" + kind
                + "' AND own.subject = " + subject + " AND own.reviewed_level IS NOT NULL";
    }
}
