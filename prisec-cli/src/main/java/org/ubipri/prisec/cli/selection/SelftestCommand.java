package org.ubipri.prisec.cli.selection;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.options.ExitStatus;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.spi.protocol.KnownAnswers;
import org.ubipri.prisec.spi.protocol.KnownAnswers.Result;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.spi.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "selftest", description = "Checks every suite against known answers.")
public final class SelftestCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..1",
            paramLabel = "FILE",
            description =
                    "Known answers for suites or frames, with a JSON object on each line. Default: the built-in ones.")
    private @Nullable Path file;

    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() {
        List<Result> results = file == null
                ? KnownAnswers.run(Text.resource(SelftestCommand.class, "/known-answers.jsonl"))
                : InputFiles.parse(file, KnownAnswers::run);
        List<Result> failed =
                results.stream().filter(result -> !result.passed()).toList();
        PrintWriter out = spec.commandLine().getOut();
        for (Result result : failed) {
            out.println("line " + result.line() + ": " + result.suite() + " does not give this answer");
        }
        long suites = results.stream().map(Result::suite).distinct().count();
        out.println("known answers in " + Amounts.count(suites, "suite") + ": " + (results.size() - failed.size())
                + " passed, " + failed.size() + " failed");
        return failed.isEmpty() ? ExitStatus.SUCCESS : ExitStatus.FAILURE;
    }
}
