package org.ubipri.prisec.gateway.backup;

import org.springframework.stereotype.Component;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.keys.spi.Site;

/** Takes backups, each of which is noted in the audit trail first. */
@Component
final class BackupService {
    private final Database database;

    BackupService(Database database) {
        this.database = database;
    }

    /** The result writes the backup. Use it once the transaction has ended, so that the backup holds its own note. */
    StreamingResponseBody begin(Site site) {
        site.audit("BACKUP_TAKEN", null, null, "");
        return database::backUp;
    }
}
