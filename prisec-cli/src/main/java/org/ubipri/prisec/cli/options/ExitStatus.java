package org.ubipri.prisec.cli.options;

import java.io.PrintWriter;
import java.util.Objects;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns each way that a command can fail into a short message and an exit status. */
public final class ExitStatus {
    public static final int SUCCESS = 0;
    public static final int FAILURE = 1;
    static final int WRONG_INPUT = 2;
    static final int REFUSED = 3;

    private ExitStatus() {}

    public static int onWrongUsage(ParameterException problem, String[] arguments) {
        CommandLine command = problem.getCommandLine();
        PrintWriter err = command.getErr();
        if (arguments.length == 0) {
            command.usage(err);
        } else {
            err.println("prisec: " + problem.getMessage());
            UnmatchedArgumentException.printSuggestions(problem, err);
            err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        }
        return WRONG_INPUT;
    }

    public static int onFailure(Exception failure, CommandLine command, ParseResult parsed) {
        if (failure instanceof PrisecException refusal) {
            command.getErr().println("prisec: " + refusal.reason() + ": " + refusal.getMessage());
            return statusOf(refusal.reason());
        }
        command.getErr().println("prisec: " + Objects.requireNonNullElse(failure.getMessage(), failure));
        return failure instanceof InvalidInputException ? WRONG_INPUT : FAILURE;
    }

    private static int statusOf(Reason reason) {
        return switch (reason) {
            case BLOCKED, DENIED, NO_CHANNEL, NO_SUITE, REVOKED, NOT_RETAINABLE, BROKER_REFUSED -> REFUSED;
            case TOO_LARGE -> WRONG_INPUT;
            default -> FAILURE;
        };
    }
}
