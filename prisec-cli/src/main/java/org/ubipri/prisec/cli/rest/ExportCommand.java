package org.ubipri.prisec.cli.rest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "export", description = "Writes the gateway's site as a file for apply. It contains no secrets.")
public final class ExportCommand implements Runnable {
    @Parameters(arity = "0..1", paramLabel = "FILE", description = "Where to write it. Default: standard output.")
    private @Nullable Path file;

    @Mixin
    private GatewayOption source;

    @Option(names = "--json", description = "JSON in place of YAML, as for a FILE that ends in .json.")
    private boolean json;

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        Map<?, ?> site = source.gateway().get("site");
        boolean asJson = json || String.valueOf(file).toLowerCase(Locale.ROOT).endsWith(".json");
        String text = asJson ? Json.writeIndented(site) + "\n" : Documents.toYaml(site);
        if (file == null) {
            spec.commandLine().getOut().print(text);
            spec.commandLine().getOut().flush();
            return;
        }
        try {
            Files.writeString(file, text);
        } catch (IOException e) {
            throw new InvalidInputException(
                    Text.printable(file.toString()),
                    "it cannot be written (" + PrivateFiles.describe(e) + "); check its directory");
        }
    }
}
