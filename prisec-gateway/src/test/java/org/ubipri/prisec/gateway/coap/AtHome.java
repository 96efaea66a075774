package org.ubipri.prisec.gateway.coap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a fresh CoAP server in its class's {@link Home}. */
abstract class AtHome {
    static Home home;

    @BeforeAll
    static void build(@TempDir Path directory) {
        home = new Home(directory, "home/#", "a/#", "/#");
    }

    @BeforeEach
    void serve() {
        home.serve(CoapLimits.standard());
    }

    @AfterEach
    void endTest() throws Exception {
        home.endTest();
    }

    @AfterAll
    static void leave() {
        home.close();
    }

    static ConditionFactory eventually() {
        return Awaitility.await().atMost(Home.PATIENCE).pollInterval(Duration.ofMillis(10));
    }

    static byte[] text(Object value) {
        return value.toString().getBytes(UTF_8);
    }

    static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }
}
