package org.ubipri.prisec.spring;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.SmartLifecycle;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mailbox;

class LifecycleTest {
    private static ExampleHome home;
    private static PrisecClient phone;

    @BeforeAll
    static void start() throws IOException {
        home = new ExampleHome();
        phone = home.connect("phone");
    }

    @AfterAll
    static void stop() throws Exception {
        home.close();
    }

    @Test
    void aPersistentSessionsBacklogReachesEveryListenerThatItMatches() {
        Recorder wide = new Recorder();
        Mailbox narrow = new Mailbox();
        ApplicationContextRunner application = inSession("overlap", wide)
                .withBean("narrow", Object.class, () -> new Object() {
                    @PrisecListener(ExampleHome.PHONE)
                    void onText(String text) {
                        narrow.add(text);
                    }
                });
        application.run(context -> assertThat(context).hasNotFailed());

        List<String> sent = List.of("1", "2", "3");
        sent.forEach(text -> phone.publish(ExampleHome.PHONE, bytes(text)));

        application.run(context -> {
            assertThat(wide.messages.next(3)).isEqualTo(sent);
            assertThat(narrow.next(3)).isEqualTo(sent);
        });
    }

    @Test
    void aShutdownLetsTheRunningListenerPublishAndLeavesTheRestToTheNextRun() {
        CountDownLatch release = new CountDownLatch(1);
        CompletableFuture<PrisecTemplate> template = new CompletableFuture<>();
        Recorder slow = new Recorder() {
            @Override
            void onText(String text) throws InterruptedException {
                super.onText(text);
                release.await();
                template.join().publish("home/lock/commands", "after " + text);
            }
        };
        Mailbox lock = Mailbox.subscribe(home.connect("lock"), "home/lock/commands");
        inSession("shutdown", slow).run(context -> {
            template.complete(context.getBean(PrisecTemplate.class));
            SmartLifecycle listeners = context.getBean("prisecListenerContainer", SmartLifecycle.class);
            phone.publish(ExampleHome.PHONE, bytes("1"));
            phone.publish(ExampleHome.PHONE, bytes("2"));
            assertThat(slow.messages.next()).isEqualTo("1");

            CompletableFuture<Void> closed = CompletableFuture.runAsync(context::close);
            eventually().until(() -> !listeners.isRunning());
            release.countDown();
            closed.get(1, MINUTES);
        });
        assertThat(lock.next()).isEqualTo("home/lock/commands=after 1");
        assertThat(slow.messages.isEmpty()).isTrue();
        eventually()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .extracting(Thread::getName)
                        .doesNotContain("prisec-listeners", "prisec-hub", "prisec-hub-handlers"));

        Recorder next = new Recorder();
        inSession("shutdown", next)
                .run(context -> assertThat(next.messages.next()).isEqualTo("2"));
    }

    @Test
    void aMessageWhoseListenerFailsDuringAShutdownComesAgainInTheNextRun() {
        CountDownLatch release = new CountDownLatch(1);
        Recorder failing = new Recorder() {
            @Override
            void onText(String text) throws InterruptedException {
                super.onText(text);
                release.await();
                throw new IllegalStateException("its database has closed");
            }
        };
        inSession("failing", failing).run(context -> {
            SmartLifecycle listeners = context.getBean("prisecListenerContainer", SmartLifecycle.class);
            phone.publish(ExampleHome.PHONE, bytes("1"));
            assertThat(failing.messages.next()).isEqualTo("1");

            CompletableFuture<Void> closed = CompletableFuture.runAsync(context::close);
            eventually().until(() -> !listeners.isRunning());
            release.countDown();
            closed.get(1, MINUTES);
        });
        phone.publish(ExampleHome.PHONE, bytes("2"));

        Recorder next = new Recorder();
        inSession("failing", next)
                .run(context -> assertThat(next.messages.next()).isEqualTo("1"));
    }

    @Test
    void aStoppedContextHoldsMessagesBackAndRejectsOneWhoseKeyIsRevokedMeanwhile() {
        Recorder recorder = new Recorder();
        home.hub().withBean(Recorder.class, () -> recorder).run(context -> {
            Mailbox files = Mailbox.subscribe(context.getBean(PrisecClient.class), "home/+/files");
            context.stop();
            home.connect("camera").publish("home/camera/temperature", bytes("revoked"));
            eventually().until(LifecycleTest::isHoldingAMessage);
            phone.publish(ExampleHome.PHONE, bytes("kept"));
            home.gateway.setLevel("home", "camera", "BLOCKED");
            // The reply follows the hint about the key on the hub's link.
            context.getBean(PrisecClient.class).publish("home/hub/files", bytes("later"));
            assertThat(recorder.messages.isEmpty()).isTrue();

            context.start();

            assertThat(recorder.events.next()).isEqualTo("REVOKED home/camera/temperature");
            assertThat(recorder.messages.next()).isEqualTo("kept");
            assertThat(files.next()).isEqualTo("home/hub/files=later");
        });
    }

    private static boolean isHoldingAMessage() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Stream::of)
                .anyMatch(frame -> frame.getClassName().endsWith("DeliveryGate"));
    }

    private static ApplicationContextRunner inSession(String name, Recorder recorder) {
        return home.hub().withPropertyValues("prisec.mqtt.session=" + name).withBean(Recorder.class, () -> recorder);
    }
}
