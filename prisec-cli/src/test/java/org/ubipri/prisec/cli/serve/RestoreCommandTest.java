package org.ubipri.prisec.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class RestoreCommandTest {
    @Test
    void theLineThatItSuggestsCanBePastedIntoAShell() {
        assertThat(RestoreCommand.forShell(Path.of("/srv/new-data"))).isEqualTo("/srv/new-data");
        assertThat(RestoreCommand.forShell(Path.of("Ana's $HOME"))).isEqualTo("'Ana'\\''s $HOME'");
    }
}
