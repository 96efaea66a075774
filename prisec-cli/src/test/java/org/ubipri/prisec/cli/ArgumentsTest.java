package org.ubipri.prisec.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.ParseResult;

class ArgumentsTest {
    @ParameterizedTest
    @ValueSource(strings = {"${q:-Z}", "${sys:user.name}", "a$$b", "@pom.xml", "\"a=b\"", "a\"b\\\"=", "a,b"})
    void areTakenLiterally(String value) {
        ParseResult parsed = Prisec.commandLine()
                .parseArgs("serve", "--broker-user", value, "--data=" + value, "--set", "x=" + value)
                .subcommand();

        assertThat(parsed.matchedOptionValue("--broker-user", "")).isEqualTo(value);
        assertThat(parsed.matchedOptionValue("--data", "")).isEqualTo(value);
        assertThat(parsed.matchedOptionValue("--set", List.<String>of())).containsExactly("x=" + value);
    }
}
