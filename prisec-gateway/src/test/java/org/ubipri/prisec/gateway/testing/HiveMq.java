package org.ubipri.prisec.gateway.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Starts HiveMQ Community Edition in a process of its own, from the jars in the directory that {@link #JARS} names. */
public final class HiveMq {
    /** A system property, which {@code .ci/hivemq} sets. */
    public static final String JARS = "test.hivemq";

    private HiveMq() {}

    /** It admits any login. */
    public static BrokerProcess start() {
        try {
            BrokerProcess broker = new BrokerProcess("hivemq");
            Files.writeString(
                    Files.createDirectory(broker.directory.resolve("conf")).resolve("config.xml"),
                    """
                    <hivemq>
                      <listeners>
                        <tcp-listener><port>%d</port><bind-address>127.0.0.1</bind-address></tcp-listener>
                      </listeners>
                      <anonymous-usage-statistics><enabled>false</enabled></anonymous-usage-statistics>
                    </hivemq>
                    """.formatted(broker.port));
            // Its own main class refuses every login until an extension admits them.
            Path main = Files.writeString(broker.directory.resolve("Main.java"), """
                    class Main {
                        public static void main(String[] arguments) throws Exception {
                            com.hivemq.embedded.EmbeddedHiveMQ.builder()
                                    .withConfigurationFolder(java.nio.file.Path.of("conf").toAbsolutePath())
                                    .build().start().join();
                            System.out.println("The broker runs");
                            System.in.read();
                            System.exit(0);
                        }
                    }
                    """);
            broker.start(
                    new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xmx1g",
                            "-Dhivemq.home=" + broker.directory,
                            "-cp",
                            Path.of(System.getProperty(JARS), "*").toString(),
                            main.toString()),
                    "The broker runs");
            return broker;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
