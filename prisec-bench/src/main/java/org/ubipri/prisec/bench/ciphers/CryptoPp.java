package org.ubipri.prisec.bench.ciphers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/** Crypto++, in a small C++ program that times itself so that the pipe does not count against it. */
final class CryptoPp implements AutoCloseable {
    private final Process process;
    private final Writer requests;
    private final BufferedReader answers;

    CryptoPp(String program) throws IOException {
        process = new ProcessBuilder(program)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        requests = process.outputWriter(UTF_8);
        answers = process.inputReader(UTF_8);
    }

    /** The compiled program, if this machine has g++ and Crypto++. */
    static Optional<Path> compile() throws IOException, InterruptedException {
        Path program = Files.createTempFile("prisec-cryptopp", "");
        program.toFile().deleteOnExit();
        ProcessBuilder compiler = new ProcessBuilder(
                        "g++", "-O2", "-std=c++17", "-x", "c++", "-", "-o", program.toString(), "-lcryptopp")
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        try (InputStream source = Objects.requireNonNull(CryptoPp.class.getResourceAsStream("cryptopp.cpp"))) {
            Process process = compiler.start();
            try (var in = process.getOutputStream()) {
                source.transferTo(in);
            }
            return process.waitFor() == 0 ? Optional.of(program) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    double nanos(Cell cell) throws IOException {
        requests.write(Library.cipherOf(cell.suite()) + " " + cell.suite().keyBits() / 8 + " " + cell.bytes() + " "
                + cell.work() + "\n");
        requests.flush();
        String answer = answers.readLine();
        if (answer == null) {
            throw new IOException("the Crypto++ program ended at " + cell);
        }
        return Double.parseDouble(answer);
    }

    @Override
    public void close() {
        process.destroy();
    }
}
