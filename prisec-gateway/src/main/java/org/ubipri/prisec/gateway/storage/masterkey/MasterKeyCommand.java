package org.ubipri.prisec.gateway.storage.masterkey;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.spi.ModuleApi;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.util.DaemonThreads;

/** A shell command that prints the master key. No message quotes it or its output, since either may hold a secret. */
@ModuleApi
public final class MasterKeyCommand implements MasterKeySource {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int LONGEST_OUTPUT = 4096;
    private static final int NOT_FOUND = 127;

    private final String option;
    private final String command;
    private final Duration timeout;

    /** Errors call it by {@code option}. */
    public MasterKeyCommand(String option, String command) {
        this(option, command, TIMEOUT);
    }

    MasterKeyCommand(String option, String command, Duration timeout) {
        this.option = option;
        this.command = command;
        this.timeout = timeout;
    }

    @Override
    public MasterKey read(Optional<byte[]> checkValue) {
        KeyMaterial material = parse(run());
        MasterKey key = new MasterKey(material);
        if (checkValue.isPresent() && !key.matches(checkValue.get())) {
            throw failure("printed a key that is not the one that the stored keys are wrapped under;"
                    + " have it print the right one");
        }
        // What is wrapped under a key that nobody has kept is lost at the next start.
        if (checkValue.isEmpty() && !material.equals(parse(run()))) {
            throw failure("prints another key each time; store one key, and give a command that fetches it");
        }
        return key;
    }

    @Override
    public Optional<Path> file() {
        return Optional.empty();
    }

    @Override
    public String asOption() {
        return "--master-key-command COMMAND";
    }

    @Override
    public String name() {
        return "the key that " + option + " prints";
    }

    private KeyMaterial parse(byte[] output) {
        try {
            return KeyMaterial.parseHex(Text.decode(output), MasterKey.BITS);
        } catch (InvalidInputException e) {
            throw notAKey(output.length == 0 ? "nothing" : output.length + " bytes that are not a key");
        }
    }

    private byte[] run() {
        Process process = start();
        FutureTask<byte[]> output = new FutureTask<>(() -> outputOf(process));
        DaemonThreads.named("prisec-master-key").newThread(output).start();
        try {
            return output.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw failure("did not finish in " + timeout.toSeconds()
                    + " seconds; check that it reaches its server and asks no question");
        } catch (ExecutionException e) {
            throw e.getCause() instanceof StoreException known ? known : failure("could not be read from; try again");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure("was interrupted; try again");
        } finally {
            List<ProcessHandle> children = process.descendants().toList();
            process.toHandle().destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private Process start() {
        List<String> shell =
                File.separatorChar == '\\' ? List.of("cmd", "/c", command) : List.of("/bin/sh", "-c", command);
        try {
            return new ProcessBuilder(shell)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            throw failure("could not be started; check that " + shell.get(0) + " runs");
        }
    }

    private byte[] outputOf(Process process) throws IOException, InterruptedException {
        process.getOutputStream().close();
        byte[] output = process.getInputStream().readNBytes(LONGEST_OUTPUT + 1);
        if (output.length > LONGEST_OUTPUT) {
            throw notAKey("over " + LONGEST_OUTPUT + " bytes");
        }
        int status = process.waitFor();
        if (status != 0) {
            throw failure("exited with status " + status + "; "
                    + (status == NOT_FOUND
                            ? "check that its program is on the PATH"
                            : "run it by hand, as the same user and with the same variables, to see why"));
        }
        return output;
    }

    private StoreException notAKey(String output) {
        return failure("printed " + output + "; have it print the key's 64 hex digits and nothing else");
    }

    private StoreException failure(String problem) {
        return new StoreException(option + " " + problem);
    }
}
