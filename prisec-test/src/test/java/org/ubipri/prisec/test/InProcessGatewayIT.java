package org.ubipri.prisec.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Handler;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.Subscription;

/** It needs the packaged jar, which has the gateway's. {@code .ci/starter} covers the use in Spring tests. */
class InProcessGatewayIT {
    private static final Path SITE = Path.of("../examples/site.yaml");
    private static final String TOPIC = "home/phone/temperature";

    @Test
    void carriesMessagesFollowsLevelsAndComesBackAfterAnOutage() throws Exception {
        List<Handler> logging = List.of(Logger.getLogger("").getHandlers());
        Path credentials;
        try (InProcessGateway gateway = InProcessGateway.start(SITE)) {
            credentials = gateway.credentialsFile("phone");
            assertThat(Logger.getLogger("").getHandlers()).isNotEmpty().containsExactlyElementsOf(logging);

            gateway.stop();
            assertThatThrownBy(() -> gateway.connect("hub")).isInstanceOf(PrisecException.class);
            assertThatThrownBy(() -> gateway.deleteUserLevel("home", "resident"))
                    .hasMessageContaining("is stopped");
            gateway.restart();

            BlockingQueue<Message> received = new LinkedBlockingQueue<>();
            Subscription hub = gateway.connect("hub").subscribe(TOPIC, received::add);
            gateway.connect("phone").publish(TOPIC, "21".getBytes(UTF_8));
            assertThat(received.take().payload()).asString(UTF_8).isEqualTo("21");

            gateway.deleteUserLevel("home", "resident");
            awaitRefusal(hub, Reason.DENIED);
            gateway.putDeviceLevel("home", "hub", AccessLevel.GUEST);
            awaitRefusal(hub, null);
            gateway.deleteDeviceLevel("home", "hub");
            awaitRefusal(hub, Reason.DENIED);
            gateway.putUserLevel("home", "resident", AccessLevel.GUEST);
            awaitRefusal(hub, null);
            gateway.revokeCredentials("hub");
            awaitRefusal(hub, Reason.LOGIN_REFUSED);

            assertThatThrownBy(() -> gateway.connect("phnoe"))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("phone");
            assertThatThrownBy(() -> gateway.putUserLevel("hmoe", "resident", AccessLevel.GUEST))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("hmoe");
        }
        assertThat(credentials.getParent()).doesNotExist();
    }

    @Test
    void namesTheFaultOfASiteFile(@TempDir Path directory) throws IOException {
        Path site = Files.writeString(directory.resolve("site.yaml"), "devices: {hub: {profile: abacus}}");

        assertThatThrownBy(() -> InProcessGateway.start(site))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("site.yaml", "abacus");
    }

    private static void awaitRefusal(Subscription subscription, Reason reason) {
        await().atMost(1, MINUTES)
                .untilAsserted(() -> assertThat(subscription.refusal()).isEqualTo(Optional.ofNullable(reason)));
    }
}
