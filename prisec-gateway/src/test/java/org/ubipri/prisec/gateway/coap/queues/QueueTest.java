package org.ubipri.prisec.gateway.coap.queues;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.BlockingQueue;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.testing.CoapHome;
import org.ubipri.prisec.gateway.testing.CoapPeer;
import org.ubipri.prisec.gateway.testing.LossyProxy;
import org.ubipri.prisec.gateway.testing.LossyProxy.Weather;
import org.ubipri.prisec.gateway.testing.OnCoapHome;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;

/** What is kept for an observer while it or the gateway is away, and what it is told of the rest. */
class QueueTest extends OnCoapHome {
    private static final CoapLimits USUAL = CoapLimits.standard();
    private static final Duration QUICK = Duration.ofMillis(20);
    private static final String TOPIC = "home/kept";

    private DeviceSecrets device;
    private CoapPeer peer;
    private QueueState first;

    @BeforeEach
    void observe() throws Exception {
        device = home.enrol(AccessLevel.GUEST);
        peer = home.peer(device);
        peer.listen(TOPIC);
        first = peer.queue();
    }

    @Test
    void messagesFromBeforeDuringAndAfterARestartComeInOrderAndOnce() throws Exception {
        home.publish(TOPIC, text(0), text(1), text(2));
        assertThat(peer.take().frame()).isEqualTo(text(0));
        peer.next();
        eventually().until(() -> messageFiles().size() == 2);

        home.restart(USUAL, () -> home.publish(TOPIC, text(3)));
        home.publish(TOPIC, text(4));
        CoapPeer back = comeBack();
        home.publish(TOPIC, text(5));

        for (int i = 1; i <= 5; i++) {
            assertThat(back.take().frame()).isEqualTo(text(i));
        }
        assertThat(back.hasMore()).isFalse();
        assertThat(back.queue()).isEqualTo(first);
        eventually().until(() -> messageFiles().isEmpty());
    }

    @Test
    void unansweredNotificationsEndTheObservationButNotItsQueue() throws Exception {
        home.serve(limits(10, QUICK, USUAL.away()));
        comeBack();
        home.publish(TOPIC, text(1));
        eventually().until(() -> home.observers() == 0);
        home.publish(TOPIC, text(2));

        CoapPeer back = comeBack();

        assertThat(back.take().frame()).isEqualTo(text(1));
        assertThat(back.take().frame()).isEqualTo(text(2));
        assertThat(back.queue()).isEqualTo(first);
    }

    @Test
    void aNewRunTakesOverTheQueueThatItNames() throws Exception {
        home.restart(USUAL, () -> home.publish(TOPIC, text(1)));

        peer.startNewRun();
        peer.sendingTheQueueOption().listen(TOPIC);

        assertThat(peer.take().frame()).isEqualTo(text(1));
        assertThat(peer.queue()).isEqualTo(first);
    }

    @Test
    void anotherDeviceCannotTakeItOver() throws Exception {
        CoapPeer other = home.peer();
        Request fetch = other.fetch(other.sealedListen(TOPIC));
        first.addTo(fetch.getOptions());

        other.ask(fetch);

        assertThat(other.queue().id()).isNotIn(0L, first.id());
    }

    @Test
    void aReaderThatWasBlockedMeanwhileGetsNoneAndNoCount() throws Exception {
        home.serve(limits(1, USUAL.ackTimeout(), USUAL.away()));
        home.setLevel(device, AccessLevel.BLOCKED);
        home.publish(TOPIC, text(1), text(2));
        eventually().until(() -> home.counted("mqtt_to_coap", "dropped") == 1);

        CoapPeer back = comeBack();

        eventually().until(() -> {
            while (back.hasMore()) {
                assertThat(back.take().isHint()).isTrue();
            }
            return home.counted("mqtt_to_coap", "unauthorized") == 1;
        });
        assertThat(back.queue()).isEqualTo(first);
    }

    @Test
    void theCountOfDroppedMessagesOutlivesARestart() throws Exception {
        home.serve(limits(2, USUAL.ackTimeout(), USUAL.away()));
        home.publish(TOPIC, text(1), text(2), text(3), text(4), text(5));
        eventually().until(() -> home.counted("mqtt_to_coap", "dropped") == 3);
        home.serve(USUAL);

        CoapPeer back = comeBack();

        assertThat(back.queue()).isEqualTo(new QueueState(first.id(), 3, 0));
        assertThat(back.take().frame()).isEqualTo(text(4));
    }

    @Test
    void aQueueEndsWhenItsObserverStaysAway() throws Exception {
        home.restart(limits(10, USUAL.ackTimeout(), Duration.ofSeconds(2)), () -> home.publish(TOPIC, text(1)));
        eventually().until(() -> home.counted("mqtt_to_coap", "dropped") == 1);
        assertThat(home.queueDirectories()).isEmpty();

        CoapPeer back = comeBack();
        home.publish(TOPIC, text(2));

        assertThat(back.queue().id()).isNotEqualTo(first.id());
        assertThat(back.take().frame()).isEqualTo(text(2));
    }

    @Test
    void cancellingDeletesTheQueueEvenAfterAReset() throws Exception {
        home.publish(TOPIC, text(1));
        Response notification = peer.next();
        peer.answer(CoAP.Type.RST, notification);
        eventually().until(() -> home.observers() == 0);
        assertThat(messageFiles()).hasSize(1);

        Request cancel = peer.request(CoAP.Code.FETCH, new byte[0], "ps").setObserveCancel();
        cancel.setToken(notification.getToken());
        peer.ask(cancel);

        eventually().untilAsserted(() -> assertThat(home.queueDirectories()).isEmpty());
    }

    @Test
    void aDamagedMessageIsCountedAndTheRestArrive() throws Exception {
        home.serve(USUAL);
        home.publish(TOPIC, text(1), text(2));
        eventually().until(() -> messageFiles().size() == 2);
        Path oldest = messageFiles().get(0);
        home.restart(USUAL, () -> assertThat(truncate(oldest)).isEmptyFile());

        CoapPeer back = comeBack();

        assertThat(back.take().frame()).isEqualTo(text(2));
        assertThat(back.queue().dropped()).isEqualTo(1);
    }

    @Test
    void aPowerCutIsAGapOnceAndWhatSurvivedItArrives() throws Exception {
        home.restart(USUAL, () -> {
            home.publish(TOPIC, text(1));
            markUnsynced("an earlier boot");
        });

        CoapPeer back = comeBack();

        assertThat(back.queue().id()).isNotEqualTo(first.id());
        assertThat(back.take().frame()).isEqualTo(text(1));
        home.serve(USUAL);
        assertThat(comeBack().queue()).isEqualTo(back.queue());
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aKillIsNoGapAndACleanStopDependsOnNoBoot() throws Exception {
        String boot =
                Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        Path marker = home.queues().resolve("unsynced");
        assertThat(marker).content().isEqualToIgnoringWhitespace(boot);

        home.restart(USUAL, () -> {
            assertThat(marker).content().isBlank();
            markUnsynced(boot);
        });

        assertThat(comeBack().queue()).isEqualTo(first);
    }

    @Test
    void aMessageWaitsAtTheBrokerWhileItCannotBeStored() throws Exception {
        Path obstacle = Files.createDirectory(home.queues().resolve(first.id() + "/unfinished"));
        home.publish(TOPIC, text(1), text(2));
        assertThat(peer.hasMore()).isFalse();
        home.restart(USUAL, () -> assertThat(obstacle.toFile().delete()).isTrue());

        CoapPeer back = comeBack();

        assertThat(back.take().frame()).isEqualTo(text(1));
        assertThat(back.take().frame()).isEqualTo(text(2));
        assertThat(back.queue()).isEqualTo(first);
    }

    @Test
    void aLargeMessageInManyQueuesCountsOnce() throws Exception {
        home.peer().listen(TOPIC);
        home.peer().listen(TOPIC);
        CoapLimits tight = new CoapLimits(
                USUAL.uploadBytes(), 150_000, 10, 10, USUAL.ackTimeout(), USUAL.stall(), USUAL.idle(), USUAL.away());
        home.restart(tight, () -> home.publish(TOPIC, noise(100_000)));
        eventually().until(() -> messageFiles().size() == 3);

        home.restart(tight, () -> home.publish(TOPIC, text(1), text(2)));

        eventually().until(() -> messageFiles().size() == 9);
        assertThat(home.counted("mqtt_to_coap", "dropped")).isZero();
    }

    @Test
    void theJavaClientReportsAnOverflowWithItsCountAndALostQueueWithout() throws Exception {
        home.serve(limits(2, QUICK, USUAL.away()));
        LossyProxy proxy = home.closeLater(new LossyProxy(home.port(), 1, Weather.FAIR));
        PrisecClient reader = home.client(proxy.port(), 1024);
        BlockingQueue<Message> overflowing = CoapHome.subscribe(reader, "home/gap/+");
        PrisecClient writer = home.client();
        eventually().until(() -> home.observers() == 1);
        proxy.turn(new Weather(100, 0, 0, 0, 0));
        writer.publish("home/gap/x", text(0));
        eventually().until(() -> home.observers() == 0);
        for (int i = 1; i < 5; i++) {
            writer.publish("home/gap/x", text(i));
        }
        eventually().until(() -> home.counted("mqtt_to_coap", "dropped") == 3);

        proxy.turn(Weather.FAIR);
        assertThat(CoapHome.next(overflowing).payload()).isEqualTo(text(3));
        assertThat(CoapHome.next(overflowing).payload()).isEqualTo(text(4));
        home.restart(
                USUAL, () -> FileSystemUtils.deleteRecursively(home.queues().toFile()));

        eventually().until(() -> gaps().size() == 2);
        assertThat(gaps()).map(Rejection::topic).containsOnly("home/gap/+");
        assertThat(gaps()).map(Rejection::count).containsExactly(OptionalLong.of(3), OptionalLong.empty());
    }

    /** On a new socket, which has none of the notifications that went unanswered. */
    private CoapPeer comeBack() throws Exception {
        CoapPeer back = home.peer(device);
        back.listen(TOPIC);
        return back;
    }

    private static List<Rejection> gaps() {
        return home.rejections.stream()
                .filter(rejection -> rejection.reason() == Reason.MISSED)
                .toList();
    }

    private static List<Path> messageFiles() {
        return home.queueDirectories().stream()
                .flatMap(queue -> Stream.of(queue.listFiles((in, name) -> name.matches("\\d+"))))
                .map(File::toPath)
                .sorted()
                .toList();
    }

    /** As a gateway leaves it that did not stop cleanly. */
    private static void markUnsynced(String boot) {
        try {
            Files.writeString(home.queues().resolve("unsynced"), boot);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path truncate(Path file) {
        try {
            return Files.write(file, new byte[0]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static CoapLimits limits(int queued, Duration ackTimeout, Duration away) {
        return new CoapLimits(
                USUAL.uploadBytes(), USUAL.queuedBytes(), queued, 10, ackTimeout, USUAL.stall(), USUAL.idle(), away);
    }
}
