package org.ubipri.prisec.bench.ciphers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Crypto++ or OpenSSL, in a small C++ program that times itself so that the pipe does not count against it. */
final class NativeLibrary implements AutoCloseable {
    private final Process process;
    private final Writer requests;
    private final BufferedReader answers;

    /** Starts the program that {@link #compile} has put into {@code folder}. */
    NativeLibrary(Library library, Path folder) throws IOException {
        process = new ProcessBuilder(folder.resolve(library.name()).toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        requests = process.outputWriter(UTF_8);
        answers = process.inputReader(UTF_8);
    }

    /** Returns whether it worked, which takes g++ and the library. What it leaves in {@code folder} is deleted on exit. */
    static boolean compile(Library library, Path folder) throws IOException, InterruptedException {
        boolean openssl = library == Library.OPENSSL;
        extract("timing.h", folder);
        Path source = extract(openssl ? "openssl.cpp" : "cryptopp.cpp", folder);
        Path program = folder.resolve(library.name());
        program.toFile().deleteOnExit();
        String linked = openssl ? "-lcrypto" : "-lcryptopp";
        ProcessBuilder compiler = new ProcessBuilder(
                        "g++", "-O2", "-std=c++17", source.toString(), "-o", program.toString(), linked)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        try {
            return compiler.start().waitFor() == 0;
        } catch (IOException e) {
            return false;
        }
    }

    private static Path extract(String name, Path folder) throws IOException {
        try (InputStream resource = Objects.requireNonNull(NativeLibrary.class.getResourceAsStream(name))) {
            Path file = Files.write(folder.resolve(name), resource.readAllBytes());
            file.toFile().deleteOnExit();
            return file;
        }
    }

    double nanos(Cell cell) throws IOException {
        requests.write(Library.cipherOf(cell.suite()) + " " + cell.suite().keyBits() / 8 + " " + cell.bytes() + " "
                + cell.work() + "\n");
        requests.flush();
        String answer = answers.readLine();
        if (answer == null) {
            throw new IOException("the " + cell.library() + " program ended at " + cell);
        }
        return Double.parseDouble(answer);
    }

    @Override
    public void close() {
        process.destroy();
    }
}
