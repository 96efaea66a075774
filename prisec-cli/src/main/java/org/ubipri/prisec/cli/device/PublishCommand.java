package org.ubipri.prisec.cli.device;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.options.DeviceOptions;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.TopicFilter;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "publish", description = "Encrypts and publishes a message, and waits until the broker has it.")
public final class PublishCommand implements Runnable {
    @Mixin
    private DeviceOptions device;

    @Option(
            names = "--topic",
            required = true,
            paramLabel = "TOPIC",
            description = "The topic, which must belong to a channel.")
    private String topic;

    @Option(names = "--retain", description = "Sets MQTT's retain flag. The channel must be of the kind state.")
    private boolean retain;

    @ArgGroup(multiplicity = "1")
    private Source source;

    static final class Source {
        @Option(names = "--message", paramLabel = "TEXT", description = "Sends this text, as UTF-8.")
        private @Nullable String message;

        @Option(names = "--file", paramLabel = "FILE", description = "Sends this file's bytes, up to 16 MiB.")
        private @Nullable Path file;

        @Option(names = "--lines", description = "Sends each line of standard input, without its line ending.")
        private boolean lines;
    }

    @Override
    public void run() {
        Fields.at("--topic", () -> TopicFilter.checkTopic(topic));
        byte[] payload = source.file != null
                ? InputFiles.bytes(source.file)
                : Objects.requireNonNullElse(source.message, "").getBytes(UTF_8);
        try (PrisecClient client = device.connect(rejection -> {}, null)) {
            Function<byte[], Delivery> send =
                    bytes -> retain ? client.publishRetainedAsync(topic, bytes) : client.publishAsync(topic, bytes);
            if (source.lines) {
                LineSender.sendAll(System.in, send);
            } else {
                send.apply(payload).await();
            }
        }
    }
}
