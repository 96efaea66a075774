package org.ubipri.prisec.gateway.backup;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpHeaders;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.web.request.Call;

@RestController
final class BackupController {
    private final Database database;

    BackupController(Database database) {
        this.database = database;
    }

    @PostMapping("/api/v1/backups")
    void take(Call call, HttpServletResponse response) throws IOException {
        call.administer(site -> {
            site.audit("BACKUP_TAKEN", null, null, "");
            return true;
        });
        response.setContentType("application/gzip");
        response.setHeader(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"prisec.backup\"");
        database.backUp(response.getOutputStream());
    }
}
