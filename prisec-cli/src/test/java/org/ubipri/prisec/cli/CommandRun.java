package org.ubipri.prisec.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;

/** What a command did when it was run in this process. */
public record CommandRun(int status, String out, String err) {
    /** {@code words} are split at spaces; each of {@code more}, such as a path, is one argument. */
    public static CommandRun run(String words, Object... more) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] arguments = Stream.concat(
                        Stream.of(words.split(" ")), Stream.of(more).map(Object::toString))
                .toArray(String[]::new);
        int status = Prisec.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments);
        return new CommandRun(status, out.toString(), err.toString());
    }
}
