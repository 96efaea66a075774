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
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.client.spi.MessageValidity;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "subscribe",
        description = "Prints each message that opens, and a newline. Rejections go to standard error.")
public final class SubscribeCommand implements Callable<Integer> {
    private static final long POLL_MILLIS = 50;

    @Mixin
    private DeviceOptions device;

    @Option(names = "--topic", required = true, paramLabel = "FILTER", description = "May have + and #.")
    private String filter;

    @Option(names = "--count", paramLabel = "N", description = "Exits after this many messages.")
    private long count = Long.MAX_VALUE;

    @Option(
            names = "--json",
            description = "Prints topic, writer, suite, retained and payload (base64), an object a line.")
    private boolean json;

    @Option(names = "--raw", description = "Prints the payload alone, with no newline: for files.")
    private boolean raw;

    @Option(
            names = "--session",
            paramLabel = "NAME",
            description = "Has the MQTT broker keep messages between runs with this name.")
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
        try (PrisecClient client = device.connect(this::report, session)) {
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

    /** A level can come and go while this runs, so DENIED is waited out. Other refusals need an operator. */
    private void follow(Subscription subscription) throws InterruptedException {
        boolean listening = false;
        do {
            Reason refusal = subscription.refusal().orElse(null);
            if (refusal == null && !listening) {
                spec.commandLine().getErr().println("listening");
            } else if (refusal != null && refusal != Reason.DENIED && refusal != Reason.BUSY) {
                throw new PrisecException(refusal, "cannot read " + Text.quote(filter) + ": " + refusal.explanation());
            }
            listening = refusal == null;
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

    private void report(Rejection rejection) {
        spec.commandLine().getErr().println((rejection.isOfSubscription() ? "refused: " : "rejected: ") + rejection);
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
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("topic", message.topic());
        document.put("writer", message.writer());
        document.put("suite", message.suite());
        document.put("retained", message.retained());
        document.put("payload", Base64.getEncoder().encodeToString(message.payload()));
        return Json.write(document);
    }
}
