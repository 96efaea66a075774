package org.ubipri.prisec.cli.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.cli.options.DeviceOptions;
import org.ubipri.prisec.cli.options.ExitStatus;
import org.ubipri.prisec.cli.options.Rejections;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.client.spi.MessageValidity;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.topics.TopicFilter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "subscribe",
        description = "Decrypts messages and prints one on each line. Reports rejected ones on standard error.")
public final class SubscribeCommand implements Callable<Integer> {
    private static final long POLL_MILLIS = 50;

    @Mixin
    private DeviceOptions device;

    @Option(
            names = "--topic",
            required = true,
            paramLabel = "FILTER",
            description = "A topic filter, which may contain + and #.")
    private String filter;

    @Option(names = "--count", paramLabel = "N", description = "Exits after this many messages.")
    private long count = Long.MAX_VALUE;

    @Option(
            names = "--json",
            description =
                    "Prints a JSON object on each line, with topic, writer, writerProven, sealedAt, suite, retained and"
                            + " payload (base64).")
    private boolean json;

    @Option(names = "--raw", description = "Prints each payload without a newline, as is needed for files.")
    private boolean raw;

    @Option(
            names = "--session",
            paramLabel = "NAME",
            description = "Names a persistent MQTT session, which keeps messages between runs.")
    private @Nullable String session;

    @Spec
    private CommandSpec spec;

    // Not System.out, which hides that its reader has gone.
    private final OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
    private final CompletableFuture<Void> finished = new CompletableFuture<>();
    private long printed;

    @Override
    public Integer call() throws InterruptedException {
        Fields.at("--topic", () -> TopicFilter.parse(filter));
        if (count < 1) {
            throw new InvalidInputException("--count", "expected a number from 1");
        }
        if (json && raw) {
            throw new InvalidInputException("--json and --raw exclude each other; keep one");
        }
        try (PrisecClient client =
                device.connect(Rejections.reportingTo(spec.commandLine().getErr()::println), session)) {
            Runtime.getRuntime().addShutdownHook(new Thread(client::close, "prisec-stop"));
            follow(client.subscribe(filter, message -> print(message, client)));
        } catch (PrisecException e) {
            // A session's backlog can end the run before the broker has confirmed the subscription.
            if (!hasFinished()) {
                throw e;
            }
        }
        return ExitStatus.SUCCESS;
    }

    private void follow(Subscription subscription) throws InterruptedException {
        boolean listening = false;
        do {
            boolean active = !Rejections.isWaiting(subscription, filter);
            if (active && !listening) {
                spec.commandLine().getErr().println("listening");
            }
            listening = active;
        } while (!hasFinished());
    }

    private boolean hasFinished() throws InterruptedException {
        try {
            finished.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            return true;
        } catch (ExecutionException e) {
            throw new IllegalStateException(
                    "standard output failed: " + requireNonNull(e.getCause()).getMessage(), e);
        } catch (TimeoutException e) {
            return false;
        }
    }

    /** Closes the client from the last message's handler, so that no later one is acknowledged and then dropped. */
    private void print(Message message, PrisecClient client) {
        try {
            out.write(json ? describe(message).getBytes(UTF_8) : message.payload());
            if (!raw) {
                out.write('\n');
            }
            out.flush();
            if (++printed == count) {
                client.close();
                finished.complete(null);
            }
        } catch (IOException e) {
            client.close();
            finished.completeExceptionally(e);
            throw MessageValidity.unacknowledged(new PrisecException(Reason.CLOSED, "standard output failed", e));
        }
    }

    private static String describe(Message message) {
        Map<String, @Nullable Object> document = new LinkedHashMap<>();
        document.put("topic", message.topic());
        document.put("writer", message.writer());
        document.put("writerProven", message.writerProven());
        document.put("sealedAt", message.sealedAt().orElse(null));
        document.put("suite", message.suite());
        document.put("retained", message.retained());
        document.put("payload", Base64.getEncoder().encodeToString(message.payload()));
        return Json.write(document);
    }
}
