package org.ubipri.prisec.gateway.access;

/** SQL for the devices that have a level in an environment, even BLOCKED. A device's own level hides its owner's. */
final class PresentDevices {
    /** Both of its parameters are the environment's id. */
    static final String TABLE = """
            (SELECT d.id, d.owner, d.profile, d.report_topic, p.level
            FROM presences p JOIN devices d ON d.id = p.subject
            WHERE p.environment = ? AND p.kind = 'DEVICE'
            UNION ALL
            SELECT d.id, d.owner, d.profile, d.report_topic, p.level
            FROM presences p JOIN devices d ON d.owner = p.subject
            WHERE p.environment = ? AND p.kind = 'USER' AND NOT EXISTS (
                SELECT 1 FROM presences own
                WHERE own.environment = p.environment AND own.kind = 'DEVICE' AND own.subject = d.id)) present""";

    private PresentDevices() {}
}
