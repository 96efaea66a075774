package org.ubipri.prisec.client.internal.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs the Java client through the conformance kit, as conformance/README.md says. */
class ConformanceTest {
    private static final Path CASES = Path.of("../conformance/cases");
    private static final Set<String> ABILITIES = Set.of(
            "aes-ccm",
            "chacha20",
            "ed25519",
            "fresh",
            "batch",
            "window-4096",
            "key-check",
            "will-counters",
            "queues",
            "holds");

    private record Case(Step head, List<Step> steps) {
        String name() {
            return head.text("name");
        }

        boolean applies() {
            return !head.has("requires")
                    || ABILITIES.containsAll(List.of(head.text("requires").split(" ")));
        }
    }

    @TestFactory
    Stream<DynamicTest> followsTheProtocol() throws IOException {
        return cases().stream()
                .filter(Case::applies)
                .map(each -> dynamicTest(each.name(), () -> CaseRun.run(each.name(), each.steps())));
    }

    @Test
    void skipsOnlyTheCasesForOtherClients() throws IOException {
        assertThat(cases().stream().filter(each -> !each.applies()).map(Case::name))
                .containsExactly("unmeasured-sleep", "abilities-without-ed25519", "check-with-signature");
    }

    @Test
    void failsOnAnUnknownStep() {
        List<Step> steps = List.of(Step.parse("new.jsonl:2", "{\"step\": \"dance\"}"));

        assertThatThrownBy(() -> CaseRun.run("new", steps)).hasMessage("new, at new.jsonl:2: unknown step dance");
    }

    private static List<Case> cases() throws IOException {
        List<Case> cases = new ArrayList<>();
        try (Stream<Path> files = Files.list(CASES)) {
            for (Path file : files.sorted().toList()) {
                List<String> lines = Files.readAllLines(file);
                for (int i = 0; i < lines.size(); i++) {
                    Step step = Step.parse(file.getFileName() + ":" + (i + 1), lines.get(i));
                    if (step.text("step").equals("case")) {
                        cases.add(new Case(step, new ArrayList<>()));
                    } else {
                        cases.get(cases.size() - 1).steps().add(step);
                    }
                }
            }
        }
        return cases;
    }
}
