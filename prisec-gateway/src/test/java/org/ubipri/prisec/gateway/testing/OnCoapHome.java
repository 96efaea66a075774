package org.ubipri.prisec.gateway.testing;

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
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;

/** Gives each test a fresh CoAP server in its class's {@link CoapHome}. */
public abstract class OnCoapHome {
    protected static CoapHome home;

    @BeforeAll
    protected static void build(@TempDir Path directory) {
        home = new CoapHome(directory, "home/#", "a/#", "/#");
    }

    @BeforeEach
    protected void serve() {
        home.serve(CoapLimits.standard());
    }

    @AfterEach
    protected void endTest() throws Exception {
        home.endTest();
    }

    @AfterAll
    protected static void leave() {
        home.close();
    }

    protected static ConditionFactory eventually() {
        return Awaitility.await().atMost(CoapHome.PATIENCE).pollInterval(Duration.ofMillis(10));
    }

    protected static byte[] text(Object value) {
        return value.toString().getBytes(UTF_8);
    }

    protected static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }
}
