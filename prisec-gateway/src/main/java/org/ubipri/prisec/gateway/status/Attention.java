package org.ubipri.prisec.gateway.status;

import java.util.List;

/** The reasons for which a device needs an operator's attention, each with the SQL that finds such devices. */
public enum Attention {
    SILENT("device_status d WHERE last_seen BETWEEN 1 AND ? AND " + hasCredentials()),
    NEVER_SEEN("(SELECT id AS device FROM devices) d WHERE " + hasCredentials()
            + " AND NOT EXISTS (SELECT 1 FROM device_status s WHERE s.device = d.device AND last_seen > 0)"),
    FAILING_LOGINS("device_status WHERE last_failed_login > GREATEST(last_seen, ?)"),
    LOW_BATTERY("links WHERE low_battery AND stage IN ('CURRENT', 'UNCONFIRMED')");

    private final String rows;

    Attention(String rows) {
        this.rows = rows;
    }

    /** What follows FROM. The rows have a column {@code device}. */
    String rows() {
        return rows;
    }

    /** The parameters of {@link #rows}, given the time at which a device's allowed silence began. */
    List<Object> values(long silentBefore) {
        return rows.contains("?") ? List.of(silentBefore) : List.of();
    }

    private static String hasCredentials() {
        return "(EXISTS (SELECT 1 FROM links l WHERE l.device = d.device)"
                + " OR EXISTS (SELECT 1 FROM oscore_contexts o WHERE o.device = d.device))";
    }
}
