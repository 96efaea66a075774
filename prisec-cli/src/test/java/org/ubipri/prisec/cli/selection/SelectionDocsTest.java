package org.ubipri.prisec.cli.selection;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/** Keeps the tables in the pages on selection true. */
class SelectionDocsTest {
    private static final List<AccessLevel> LEVELS =
            List.of(AccessLevel.GUEST, AccessLevel.BASIC, AccessLevel.ADVANCED, AccessLevel.ADMIN);

    @Test
    void thePolicyTableHoldsInEveryEnvironment() throws IOException {
        for (List<String> row : table("selection", "profile")) {
            DeviceProfile profile = DeviceProfile.builtIn(row.get(0));
            for (EnvironmentType type : EnvironmentType.values()) {
                List<Integer> columns = type == EnvironmentType.PRIVATE ? List.of(1, 1, 2, 3) : List.of(2, 2, 3, 3);

                assertThat(LEVELS.stream()
                                .map(level -> Selector.standard()
                                        .select(profile, level, type)
                                        .suite()))
                        .as("%s in a %s environment", row.get(0), type)
                        .isEqualTo(
                                columns.stream().map(row::get).map(Suite::parse).toList());
            }
        }
    }

    @Test
    void theMinimumsAreTheDefaultPolicys() throws IOException {
        for (List<String> row : table("selection", "key/tag bits")) {
            assertThat(LEVELS.stream()
                            .map(level -> Policy.defaults().minimum(level, EnvironmentType.parse(row.get(0))))
                            .map(minimum -> minimum.keyBits() + "/" + minimum.tagBits()))
                    .isEqualTo(row.subList(1, 5));
        }
    }

    @Test
    void thePapersFindingsComeOutOfTheData() throws IOException {
        for (List<String> row : table("evidence", "finding")) {
            for (int bytes : sizes(row.get(2))) {
                for (String objective : items(row.get(3))) {
                    assertThat(LEVELS.stream()
                                    .skip(1)
                                    .map(level -> SelectionRequest.of(
                                                    profile(row.get(1)), level, EnvironmentType.PRIVATE)
                                            .withBytes(bytes)
                                            .withObjective(Objective.parse(objective)))
                                    .map(request -> Selector.standard()
                                            .select(request)
                                            .suite()
                                            .toString()))
                            .as("%s: %s at %s bytes", row.get(0), objective, bytes)
                            .isEqualTo(row.subList(4, 7));
                }
            }
        }
    }

    @Test
    void everySuiteIsListedWithItsIdStrengthAndStanding() throws IOException {
        List<Suite> listed = new ArrayList<>();
        for (List<String> row : table("suites", "ids")) {
            for (int i = 0; i < items(row.get(0)).size(); i++) {
                String keyBits = items(row.get(2)).get(i);
                Suite suite = Suite.parse(row.get(1).replace("*n*", keyBits));
                listed.add(suite);

                assertThat(suite.id()).hasToString(items(row.get(0)).get(i));
                assertThat(suite.strength())
                        .isEqualTo(new Strength(Integer.parseInt(keyBits), Integer.parseInt(row.get(3))));
                assertThat(Policy.preset("standards").allows(suite))
                        .isEqualTo(row.get(4).equals("yes"));
            }
        }
        assertThat(listed).containsExactly(Suite.values());
    }

    private static DeviceProfile profile(String cell) {
        DeviceProfile profile = DeviceProfile.builtIn(items(cell).get(0));
        Set<Suite> speckAndAesInGcm = Stream.of(Suite.values())
                .filter(suite -> suite.name().matches("(AES|SPECK).*GCM"))
                .collect(Collectors.toSet());
        return cell.endsWith("only those two") ? profile.withSuites(speckAndAesInGcm) : profile;
    }

    /** Such as "1, 5 MiB" or "16 bytes". */
    private static List<Integer> sizes(String cell) {
        return items(cell.substring(0, cell.lastIndexOf(' '))).stream()
                .map(number -> Integer.parseInt(number) << (cell.endsWith("MiB") ? 20 : 0))
                .toList();
    }

    private static List<String> items(String cell) {
        return List.of(cell.split(", "));
    }

    /** The rows of the table whose first heading this is, without their backticks. */
    private static List<List<String>> table(String page, String firstHeading) throws IOException {
        List<List<String>> rows = read(page)
                .lines()
                .map(line -> line.strip().replace("`", ""))
                .dropWhile(line -> !line.startsWith("| " + firstHeading + " |"))
                .takeWhile(line -> line.startsWith("|"))
                .skip(2)
                .map(line -> List.of(line.substring(2).split(" \\| ?")))
                .toList();
        assertThat(rows).as("the table '%s' in %s.md", firstHeading, page).isNotEmpty();
        return rows;
    }

    private static String read(String page) throws IOException {
        return Files.readString(Path.of("../docs", page + ".md")).replace("\r\n", "\n");
    }
}
