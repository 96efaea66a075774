package org.ubipri.prisec.cli.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.gateway.testing.OnGateway;

class ApplyIT extends OnGateway {
    @TempDir
    Path directory;

    @Override
    protected Map<String, String> properties() {
        return Map.of("prisec.limits.imported-file", "32MB");
    }

    @Test
    void aUserWhoIsTakenOutOfTheFileStopsTheCommandUntilItIsPruned() throws Exception {
        String site = "environments: {flat: {type: private, users: {%s}}}";
        Path file = Files.writeString(directory.resolve("my site+1.yaml"), site.formatted("ana: admin, bo: admin"));
        apply(file.toString()).exits(0);
        Files.writeString(file, site.formatted("ana: guest"));

        Program rehearsal = apply("./my site+1.yaml", "--dry-run").exits(2);
        assertThat(rehearsal.out()).contains("user ana in flat");
        assertThat(List.of(rehearsal.err(), apply("my site+1.yaml").exits(2).err()))
                .allSatisfy(err -> assertThat(err).contains("user bo in flat", "--prune", "--keep"));
        assertThat(get("environments/flat/users").each("level")).containsExactly("ADMIN", "ADMIN");

        assertThat(apply("my site+1.yaml", "--prune").exits(0).out()).containsPattern("removed +level +user bo");
        assertThat(get("environments/flat/users").each("level")).containsExactly("GUEST");
    }

    @Test
    void optionsNameASheetAndItsFormat() throws Exception {
        Files.writeString(directory.resolve("may.CSV"), "id,profile\nold,esp32\n");
        Files.writeString(directory.resolve("june.txt"), "id,profile\nnew,esp32\n");
        apply("may.CSV", "--name", "meters").exits(0);

        Program june = apply("june.txt", "--name", "meters", "--format", "csv", "--keep");

        assertThat(june.exits(0).out()).containsPattern("released +device +old");
        assertThat(get("devices").each("id")).containsExactly("new", "old");
    }

    @Test
    void takesAFileAndAListOfUnwrittenCredentialsOfMoreThan16MiB() throws Exception {
        String padding = ("#" + " ".repeat(998) + "\n").repeat(17_000);
        Files.writeString(directory.resolve("long.yaml"), padding + "devices: {}");
        Path unwritten = Files.createDirectory(directory.resolve("out")).resolve(".unwritten");
        Files.writeString(unwritten, padding.replace('#', ' ') + "{\"cHeaders\": false, \"credentials\": []}");

        assertThat(apply("long.yaml", "--credentials-dir", "out").exits(0).out())
                .startsWith("0 changed");
        assertThat(unwritten).doesNotExist();
    }

    @Test
    void onlyCredentialsWithNoFileAreReissued() throws Exception {
        Files.writeString(directory.resolve("pair.csv"), "id,profile\nsafe,esp32\nmislaid,esp32\n");
        apply("pair.csv", "--credentials-dir", "pair").exits(0);
        Path mislaid = directory.resolve("pair/mislaid.json");
        String old = Files.readString(mislaid);
        String number = get("devices/mislaid/credentials").text("number");
        Files.delete(mislaid);

        assertThat(apply("pair.csv", "--credentials-dir", "piar", "--reissue-missing")
                        .exits(2)
                        .err())
                .contains("existing directory");
        assertThat(apply("pair.csv", "--credentials-dir", "pair", "--reissue-missing", "--dry-run")
                        .exits(0)
                        .out())
                .contains("credentials  mislaid", "1 of 1 missing credentials would be reissued");
        assertThat(get("devices/mislaid/credentials").text("number")).isEqualTo(number);
        apply("pair.csv", "--credentials-dir", "pair", "--reissue-missing").exits(0);

        connect(Files.readString(mislaid));
        connect(Files.readString(directory.resolve("pair/safe.json")));
        assertThatThrownBy(() -> connect(old)).isInstanceOf(PrisecException.class);
        assertThat(directory.resolve("pair").toFile().list()).containsExactlyInAnyOrder("safe.json", "mislaid.json");
        List.of("safe", "mislaid").forEach(device -> delete("devices/" + device));
    }

    @Test
    void aPipeWithNoNameGetsAWarning() throws Exception {
        assertThat(apply("/dev/stdin").type("devices: {}").endInput().exits(0).err())
                .contains("add --name");
    }

    private Program apply(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(Program.PRISEC);
        command.addAll(List.of("apply", "--url", httpUrl()));
        command.addAll(List.of(arguments));
        return new Program(directory, Map.of("PRISEC_TOKEN", adminToken()), command);
    }
}
