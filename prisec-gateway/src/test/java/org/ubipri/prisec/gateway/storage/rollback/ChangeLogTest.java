package org.ubipri.prisec.gateway.storage.rollback;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.keys.spi.store.Event;

class ChangeLogTest {
    @Test
    void aFloodOfOtherChangesIsBoundedOnDiskAndDisplacesNoRevocation(@TempDir Path shelf) {
        DataDirectory.claim(shelf).close();
        ChangeLog log = new ChangeLog(shelf);
        log.append(new Commit(1, 1), List.of(Event.change("TOKEN_REVOKED", "test", null, null, "early")));
        for (int commit = 2; commit <= 7; commit++) {
            Event change = Event.change("DEVICE_SAVED", "test", "lamp", null, "x".repeat(5000));
            log.append(new Commit(1, commit), Collections.nCopies(2100, change));
        }
        Event renewal = Event.change("LEVEL_SET", "test", null, null, "user ann is GUEST in hall for 60 s");
        log.append(new Commit(1, 8), List.of(renewal));

        assertThat(log.missingFrom(Map.of()).stream()
                        .map(entry -> entry.commit().number())
                        .distinct())
                .containsExactly(1L, 4L, 5L, 6L, 7L, 8L);
    }
}
