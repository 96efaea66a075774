package org.ubipri.prisec.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Size;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration;
import org.springframework.context.event.EventListener;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.messaging.converter.MessageConverter;
import org.springframework.messaging.converter.StringMessageConverter;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.validation.annotation.Validated;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mailbox;

class ListenerTest {
    private static final String SECRET = "hunter2";

    private static ExampleHome home;
    private static PrisecClient phone;

    private final Mailbox got = new Mailbox();

    record Reading(double degreesCelsius, @Size(max = 5) String room) {}

    interface Display {
        void show(String text, String writer);
    }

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
    void convertsThePayloadForEachKindOfParameterWithTheApplicationsMapper() {
        Object listeners = new Object() {
            @PrisecListener(ExampleHome.TEMPERATURES)
            void a(
                    byte[] bytes,
                    @Header(PrisecHeaders.TOPIC) String topic,
                    @Header(PrisecHeaders.RETAINED) boolean old) {
                got.add(bytes.length + " " + topic + " " + old);
            }

            @PrisecListener(ExampleHome.TEMPERATURES)
            void b(String text, Message message) {
                got.add(text + " " + message.writer());
            }

            @PrisecListener("home/${wanted.device}/temperature")
            void c(@Payload List<Reading> readings) {
                got.add(readings.get(0).room() + " " + readings.get(0).degreesCelsius());
            }

            @PrisecListener({ExampleHome.TEMPERATURES, ExampleHome.PHONE})
            void d(org.springframework.messaging.Message<Reading[]> message) {
                got.add(message.getPayload()[0].room() + " "
                        + message.getHeaders().get(PrisecHeaders.WRITER));
            }

            @PrisecListener(ExampleHome.PHONE)
            void e(@Headers Map<String, Object> all, @Header(PrisecHeaders.SEALED_AT) Optional<Instant> sealedAt) {
                got.add(all.get(PrisecHeaders.WRITER_PROVEN) + " " + sealedAt.isPresent());
            }

            @PrisecListener(ExampleHome.HUB)
            void f() {
                got.add("last");
            }
        };
        String json = "[{\"degrees_celsius\":21.5,\"room\":\"küche\"}]";
        with(listeners)
                .withPropertyValues("wanted.device=phone", "spring.jackson.property-naming-strategy=SNAKE_CASE")
                .run(context -> {
                    phone.publish(ExampleHome.PHONE, bytes(json));
                    assertThat(got.next(5))
                            .containsExactly(
                                    "42 home/phone/temperature false",
                                    json + " phone",
                                    "küche 21.5",
                                    "küche phone",
                                    "true true");

                    context.getBean(PrisecTemplate.class).publish(ExampleHome.HUB, List.of(new Reading(21.5, "küche")));
                    assertThat(got.next(4))
                            .containsExactly("42 home/hub/temperature false", json + " hub", "küche hub", "last");
                });
    }

    @Test
    void publishesBytesAndTextAsTheyAreAndDeliversAnEmptyPayload() {
        Recorder recorder = new Recorder();
        with(recorder).run(context -> {
            PrisecTemplate template = context.getBean(PrisecTemplate.class);
            template.publishAsync(ExampleHome.HUB, bytes("bytes"));
            template.publishAsync(ExampleHome.HUB, "");
            template.publish(ExampleHome.HUB, 21.5);
            template.publish(ExampleHome.HUB, "text");

            assertThat(recorder.messages.next(4)).containsExactly("bytes", "", "21.5", "text");
        });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void goesOnAfterFailuresAndKeepsThePayloadOutOfEvenTheFinestLog(CapturedOutput log) {
        Object listeners = new Object() {
            @PrisecListener(ExampleHome.PHONE)
            void onReading(@Valid Reading reading) {
                if (reading.degreesCelsius() < 0) {
                    throw new IllegalStateException(SECRET, new IOException(SECRET));
                }
                got.add(reading.room());
            }

            @EventListener
            void onFailure(PrisecListenerFailure failure) {
                got.add(failure.listener() + " " + failure.cause().getClass().getSimpleName() + " "
                        + failure.cause().toString().contains(SECRET) + " "
                        + failure.toString().contains(SECRET));
                throw new IllegalStateException(new String(failure.message().payload(), UTF_8));
            }
        };
        LoggingSystem logging = LoggingSystem.get(getClass().getClassLoader());
        with(listeners)
                .withConfiguration(AutoConfigurations.of(ValidationAutoConfiguration.class))
                .withBean(SimpleMeterRegistry.class)
                .run(context -> {
                    logging.setLogLevel(null, LogLevel.TRACE);
                    try {
                        phone.publish(ExampleHome.PHONE, bytes(SECRET));
                        phone.publish(ExampleHome.PHONE, bytes("{\"degreesCelsius\":1,\"room\":\"" + SECRET + "\"}"));
                        phone.publish(ExampleHome.PHONE, bytes("{\"degreesCelsius\":-1}"));
                        phone.publish(ExampleHome.PHONE, bytes("{\"degreesCelsius\":1,\"room\":\"attic\"}"));
                        assertThat(got.next(4))
                                .containsExactly(
                                        "app.onReading MessageConversionException false false",
                                        "app.onReading MessageConversionException false false",
                                        "app.onReading IllegalStateException true false",
                                        "attic");
                    } finally {
                        logging.setLogLevel(null, LogLevel.WARN);
                    }
                    eventually()
                            .untilAsserted(() -> assertThat(context.getBean(MeterRegistry.class)
                                            .get("prisec.client.listener.calls")
                                            .tag("listener", "app.onReading")
                                            .timers())
                                    .extracting(timer -> timer.getId().getTag("outcome") + " " + timer.count())
                                    .containsExactlyInAnyOrder("BAD_PAYLOAD 2", "FAILURE 1", "SUCCESS 1"));
                });
        assertThat(log)
                .contains("app.onReading did not handle a message from phone", "Caused by: java.io.IOException")
                .doesNotContain(SECRET, "attic");
    }

    @Test
    void aFailureNamesTheReasonOfARefusedPublication() {
        PrisecClient camera = home.connect("camera");
        Object listeners = new Object() {
            @PrisecListener(ExampleHome.PHONE)
            void on(byte[] payload) {
                camera.publish(ExampleHome.HUB, payload);
            }

            @EventListener
            void onFailure(PrisecListenerFailure failure) {
                got.add(failure.toString());
            }
        };
        with(listeners).run(context -> {
            phone.publish(ExampleHome.PHONE, bytes("21"));
            assertThat(got.next()).endsWith("PrisecException (DENIED)");
        });
    }

    @Test
    void oneListenersInterruptDoesNotReachTheNext() {
        Object listeners = new Object() {
            @PrisecListener(ExampleHome.PHONE)
            void a() {
                Thread.currentThread().interrupt();
            }

            @PrisecListener(ExampleHome.PHONE)
            void b() {
                got.add("interrupted: " + Thread.currentThread().isInterrupted());
            }
        };
        with(listeners).run(context -> {
            phone.publish(ExampleHome.PHONE, bytes("21"));
            assertThat(got.next()).isEqualTo("interrupted: false");
        });
    }

    @Validated
    static class Batches {
        private final Mailbox got;

        Batches(Mailbox got) {
            this.got = got;
        }

        @PrisecListener(ExampleHome.PHONE)
        void onReadings(List<@Valid Reading> readings) {
            got.add(readings.get(0).room());
        }
    }

    @Test
    void aValidatedBeanGetsOnlyListsOfValidElements() {
        with(new Batches(got))
                .withConfiguration(AutoConfigurations.of(ValidationAutoConfiguration.class))
                .run(context -> {
                    phone.publish(ExampleHome.PHONE, bytes("[{\"degreesCelsius\":1,\"room\":\"too long\"}]"));
                    phone.publish(ExampleHome.PHONE, bytes("[{\"degreesCelsius\":1,\"room\":\"attic\"}]"));
                    assertThat(got.next()).isEqualTo("attic");
                });
    }

    @Test
    void anObjectThatCannotBeWrittenIsNotQuoted() {
        record Broken(String secret) {
            @Override
            public String secret() {
                throw new IllegalStateException(secret);
            }
        }
        home.hub()
                .run(context -> assertThatThrownBy(() ->
                                context.getBean(PrisecTemplate.class).publish(ExampleHome.HUB, new Broken(SECRET)))
                        .isInstanceOf(MessageConversionException.class)
                        .hasMessageContaining("Broken")
                        .hasMessageNotContaining(SECRET)
                        .hasNoCause());
    }

    class Screen implements Display {
        @Override
        @PrisecListener(ExampleHome.PHONE)
        public void show(String text, @Header(PrisecHeaders.WRITER) String writer) {
            got.add(writer + " " + text);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void callsAProxiedBeanThroughItsProxy(boolean bySubclass) {
        ProxyFactory proxy = new ProxyFactory(new Screen());
        proxy.setProxyTargetClass(bySubclass);
        proxy.addAdvice((MethodInterceptor) call -> {
            got.add("advice");
            return call.proceed();
        });
        with(proxy.getProxy()).run(context -> {
            phone.publish(ExampleHome.PHONE, bytes("21"));

            assertThat(got.next(2)).containsExactly("advice", "phone 21");
        });
    }

    @Test
    void findsTheListenersOfALazyBean() {
        home.hub()
                .withBean(Recorder.class)
                .withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                .run(context -> {
                    phone.publish(ExampleHome.PHONE, bytes("21"));

                    assertThat(context.getBean(Recorder.class).messages.next()).isEqualTo("21");
                });
    }

    @Test
    void refusesALazyBeanWhoseDeclaredTypeHidesItsListener() {
        home.hub()
                .withBean("app", Display.class, Screen::new, definition -> definition.setLazyInit(true))
                .run(context -> assertThatThrownBy(() -> context.getBean(Display.class))
                        .rootCause()
                        .hasMessageStartingWith("@PrisecListener app.show: it would never be called"));
    }

    @Test
    void usesTheApplicationsOwnClientAndConverter() {
        Recorder recorder = new Recorder();
        MessageConverter latin = new StringMessageConverter(StandardCharsets.ISO_8859_1);
        ExampleHome.bareApplication()
                .withPropertyValues("prisec.url=not one")
                .withBean("own", PrisecClient.class, () -> home.connect("camera"))
                .withBean("prisecMessageConverter", MessageConverter.class, () -> latin)
                .withBean(Recorder.class, () -> recorder)
                .run(context -> {
                    phone.publish(ExampleHome.PHONE, new byte[] {(byte) 0xfc});

                    assertThat(recorder.messages.next()).isEqualTo("ü");
                    assertThat(context).hasSingleBean(PrisecClient.class);
                    assertThat(ExampleHome.healthOf(context).getStatus()).isEqualTo(Status.UP);
                });
    }

    @Test
    void metersPublicationsWithoutTheirTopics() {
        home.hub().withBean(SimpleMeterRegistry.class).run(context -> {
            PrisecClient client = context.getBean(PrisecClient.class);
            client.publish(ExampleHome.HUB, bytes("21"));
            assertThatThrownBy(() -> client.publish(ExampleHome.PHONE, bytes("21")))
                    .isInstanceOf(PrisecException.class);

            MeterRegistry meters = context.getBean(MeterRegistry.class);
            eventually()
                    .untilAsserted(() -> assertThat(
                                    meters.get("prisec.client.publications").timers())
                            .extracting(timer -> timer.getId().getTags() + " " + timer.count())
                            .containsExactlyInAnyOrder("[tag(outcome=SUCCESS)] 1", "[tag(outcome=DENIED)] 1"));
        });
    }

    private static ApplicationContextRunner with(Object bean) {
        return home.hub().withBean("app", Object.class, () -> bean);
    }
}
