package org.ubipri.prisec.gateway.backup;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpHeaders;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import org.ubipri.prisec.gateway.web.request.Call;

/** Sends a backup as a download. */
@RestController
final class BackupController {
    private final BackupService backups;

    BackupController(BackupService backups) {
        this.backups = backups;
    }

    @PostMapping("/api/v1/backups")
    void take(Call call, HttpServletResponse response) throws IOException {
        StreamingResponseBody backup = call.administer(backups::begin);
        response.setContentType("application/gzip");
        response.setHeader(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"prisec.backup\"");
        backup.writeTo(response.getOutputStream());
    }
}
