package org.ubipri.prisec.cli.demo;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.ubipri.prisec.cli.options.ExitStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "demo",
        description = "Starts a gateway and MQTT and CoAP clients, and shows them exchanging encrypted messages.")
public final class DemoCommand implements Callable<Integer> {
    @Option(
            names = "--stay",
            description = "Keeps the gateway and the devices running afterwards, and says how to open the console.")
    private boolean stay;

    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Demo.run(spec.commandLine().getOut(), stay);
        return ExitStatus.SUCCESS;
    }
}
