package org.ubipri.prisec.coap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.coap.spi.QueueState;

/** Subscriptions, against a server that the test speaks for. A notification starts with its topic's length. */
class ObservationsTest {
    private static final String FIRST_BLOCK = "\1a" + "x".repeat(30);

    private final RecordingListener listener = new RecordingListener();

    @AutoClose
    private ScriptedServer server;

    @AutoClose
    private CoapTransport transport;

    @BeforeEach
    void connect() throws IOException {
        server = new ScriptedServer();
        transport = new CoapTransport(
                server.address(),
                CoapOptions.defaults()
                        .withBlockSize(32)
                        .withClient(ClientOptions.defaults().withTimeout(Duration.ofMinutes(1))));
        transport.connect(listener);
    }

    @Test
    void messagesAndHintsArriveOnceAndInOrderWhileTheNumbersWrapAround() throws Exception {
        Request registration = listen(Notification.NUMBER_MASK - 1);
        server.sendNotification(registration, notification(Notification.NUMBER_MASK, "\1aone"));
        server.sendNotification(registration, notification(Notification.NUMBER_MASK, "\1aone"));
        server.sendNotification(registration, notification(0, "\1btwo"));

        assertThat(List.of(listener.next(), listener.next())).containsExactly("a one", "b two");

        server.sendNotification(registration, notification(1, "\0hint"));

        assertThat(listener.next()).isEqualTo("frame hint");
    }

    @Test
    void aLargeMessageIsFetchedAndConfirmedAndKeepsItsPlace() throws Exception {
        Request registration = listen(1);
        server.sendNotification(registration, block(0, FIRST_BLOCK, 7));
        server.sendNotification(registration, notification(3, "\1blater"));
        assertThat(server.next().getOptions().getBlock2().getNum()).isOne();
        server.answer(block(1, "end", 7));

        assertThat(List.of(listener.next(), listener.next())).containsExactly("a " + "x".repeat(30) + "end", "b later");
        assertThat(server.next().getOptions().getETags()).containsExactly(new byte[] {7});
    }

    @ParameterizedTest
    @CsvSource({"1, 8", "2, 7"})
    void aBlockOfAnotherMessageOrOffsetEndsTheDownload(int number, int etag) throws Exception {
        Request registration = listen(1);
        server.sendNotification(registration, block(0, FIRST_BLOCK, 7));
        server.next();
        server.answer(block(number, "end", etag));
        server.sendNotification(registration, notification(3, "\1blater"));

        assertThat(listener.next()).isEqualTo("b later");
    }

    @Test
    void lossesAreReportedAndTheNextRegistrationNamesTheQueue() throws Exception {
        Request registration = listen(1);
        Response malformed = notification(2, "\7a");
        new QueueState(9, 3, 0).addTo(malformed.getOptions());
        server.sendNotification(registration, malformed);

        assertThat(List.of(listener.next(), listener.next())).containsExactly("missed 3 of #", "missed 1 of #");
        assertThat(QueueState.in(registration.getOptions())).isEqualTo(QueueState.NONE);
        assertThat(QueueState.in(listen(3).getOptions())).isEqualTo(new QueueState(9, 3, 0));
    }

    @Test
    void aJumpInTheNumbersShowsThatTheGatewayHasRestarted() throws Exception {
        listen(1);
        listen(257);
        listen(514);

        assertThat(listener.next()).isEqualTo("reconnected");
    }

    @Test
    void anUnauthorizedRegistrationIsReported() throws Exception {
        transport.listen("#", "listen".getBytes(UTF_8));
        server.next();
        server.answer(new Response(ResponseCode.UNAUTHORIZED));

        assertThat(listener.next()).isEqualTo("unauthorized listen");
    }

    @Test
    void unsubscribingDeregistersTheToken() throws Exception {
        Request registration = listen(1);
        transport.unsubscribe("#");
        Request deregistration = server.next();

        assertThat(deregistration.isObserveCancel()).isTrue();
        assertThat(deregistration.getToken()).isEqualTo(registration.getToken());
    }

    private Request listen(int number) throws InterruptedException {
        transport.listen("#", "listen".getBytes(UTF_8));
        Request registration = server.next();
        server.answer(notification(number, "reply"));
        assertThat(registration.isObserve()).isTrue();
        assertThat(listener.next()).isEqualTo("frame reply");
        return registration;
    }

    private static Response notification(int number, String body) {
        return ScriptedServer.response(ResponseCode.CONTENT, body, options -> options.setObserve(number));
    }

    /** The first is the notification with the number 2, and any other is the last. */
    private static Response block(int number, String payload, int etag) {
        return ScriptedServer.response(ResponseCode.CONTENT, payload, options -> {
            options.setBlock2(1, number == 0, number).addETag(new byte[] {(byte) etag});
            if (number == 0) {
                options.setObserve(2);
            }
        });
    }
}
