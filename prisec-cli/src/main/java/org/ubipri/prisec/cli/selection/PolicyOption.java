package org.ubipri.prisec.cli.selection;

import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.selection.spi.PolicyFormat;
import picocli.CommandLine.Option;

/** The option that names a policy. */
final class PolicyOption {
    @Option(
            names = "--policy",
            paramLabel = "PRESET|FILE",
            description = "prisec (the default), standards, or a policy in JSON or YAML.")
    private String policy = "prisec";

    Selector selector() {
        return Selector.of(NameOrFile.read(policy, Policy::preset, text -> PolicyFormat.read(Documents.parse(text))));
    }
}
