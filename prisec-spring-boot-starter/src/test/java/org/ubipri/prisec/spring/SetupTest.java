package org.ubipri.prisec.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;

import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.messaging.Message;
import org.springframework.messaging.converter.StringMessageConverter;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spring.ListenerTest.Reading;

/** Which beans an application gets, and what it is told of a mistake. No gateway runs. */
@ExtendWith(OutputCaptureExtension.class)
class SetupTest {
    private static final String SECRET = "hunter2";

    private static ApplicationContextRunner hub;
    private static String credentials;
    private static String nobodysAddress;

    @BeforeAll
    static void issueCredentials() throws Exception {
        try (ExampleHome home = new ExampleHome()) {
            credentials = Files.readString(home.fileOf("hub"));
            nobodysAddress = URI.create(home.gateway.mqttUrl()).getAuthority();
        }
        hub = ExampleHome.bareApplication()
                .withPropertyValues(
                        "prisec.url=mqtt://" + nobodysAddress,
                        "prisec.credentials=base64:" + Base64.getEncoder().encodeToString(bytes(credentials)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            url=                                         | prisec.url: it is not set
            url=http://ADDRESS                           | prisec.url: 'http://ADDRESS' is not a broker's URL
            url=mqtt://me:hunter2@ADDRESS                | prisec.url: the broker's URL holds a login
            url=coap://me:hunter2@ADDRESS                | prisec.url: it has a login
            url=coap://ADDRESS mqtt.session=main         | prisec.url: CoAP has no use for prisec.mqtt
            credentials=                                 | prisec.credentials: it is not set
            credentials=absent.json                      | prisec.credentials: cannot read absent.json
            credentials=pom.xml                          | prisec.credentials: not valid JSON
            credentials={"mqttPassword":"hunter2"}       | prisec.credentials: cannot read that location
            credentials=base64:hunter2-                  | prisec.credentials: cannot read that location
            timeout=0                                    | prisec.timeout: it must be at least
            ssl.bundle=ours                              | prisec.url: an SSL bundle is given, but the URL is not TLS
            ssl.bundle=ours url=mqtts://ADDRESS          | prisec.ssl.bundle: there is no bundle 'ours'
            mqtt.pasword=hunter2                         | prisec.mqtt.pasword: unknown setting
            mqtt.password=hunter2                        | prisec.mqtt.username: it is not set
            mqtt.session=a/b                             | prisec.mqtt.session:
            mqtt.session=main mqtt.one-connection=true   | prisec.mqtt.session: a persistent session needs
            mqtt.version=4                               | prisec.mqtt.version: expected 3.1.1 or 5
            mqtt.qos=2                                   | prisec.mqtt.qos: expected 0 or 1
            mqtt.keep-alive=0                            | prisec.mqtt.keep-alive: a keep-alive is from 1
            mqtt.topic-prefix=a/+                        | prisec.mqtt.topic-prefix:
            mqtt.will.payload=hunter2                    | prisec.mqtt.will.topic: it is not set
            """)
    void aBadSettingStopsTheStartAndNoSecretIsQuoted(String settings, String error, CapturedOutput log) {
        String[] properties = Stream.of(
                        settings.replace("ADDRESS", nobodysAddress).split(" "))
                .map(setting -> "prisec." + setting)
                .toArray(String[]::new);

        assertRefused(hub.withPropertyValues(properties), error.replace("ADDRESS", nobodysAddress));
        assertThat(log).doesNotContain(SECRET);
    }

    static class WithFinalMethod {
        @PrisecListener("a")
        final void on() {}
    }

    static class WithPrivateMethod {
        @PrisecListener("a")
        private void on() {}
    }

    static Stream<Arguments> badListeners() {
        return Stream.of(
                arguments("'a/#/b'", new Object() {
                    @PrisecListener("a/#/b")
                    void on() {}
                }),
                arguments("Could not resolve placeholder 'absent'", new Object() {
                    @PrisecListener("${absent}")
                    void on() {}
                }),
                arguments("it has no topic filter", new Object() {
                    @PrisecListener({})
                    void on() {}
                }),
                arguments("nothing would use its result", new Object() {
                    @PrisecListener("a")
                    String on(String text) {
                        return text;
                    }
                }),
                arguments("2 of its parameters would get the payload", new Object() {
                    @PrisecListener("a")
                    void on(String topic, String text) {}
                }),
                arguments("no message has the header 'topic'", new Object() {
                    @PrisecListener("a")
                    void on(@Header String topic) {}
                }),
                arguments("its @Payload has an expression", new Object() {
                    @PrisecListener("a")
                    void on(@Payload("room") String room) {}
                }),
                arguments("its payload is to be validated", new Object() {
                    @PrisecListener("a")
                    void on(@Valid String text) {}
                }),
                arguments("it is final", new ProxyFactory(new WithFinalMethod()).getProxy()),
                arguments("the bean's proxy does not have it", new ProxyFactory(new WithPrivateMethod()).getProxy()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badListeners")
    void aBadListenerStopsTheStart(String error, Object bean) {
        assertRefused(hub.withBean("app", Object.class, () -> bean), "@PrisecListener app.on: " + error);
    }

    static Stream<Arguments> skippedValidations() {
        String needsProxy = "nothing would check the constraints of parameter 1";
        return Stream.of(
                arguments("the payload of a Message is never validated", new Object() {
                    @PrisecListener("a")
                    void on(@Valid Message<Reading> message) {}
                }),
                arguments(needsProxy, new Object() {
                    @PrisecListener("a")
                    void on(@Max(5) int seconds) {}
                }),
                arguments(needsProxy, new Object() {
                    @PrisecListener("a")
                    void on(@Valid List<Reading> readings) {}
                }),
                arguments(needsProxy, new Object() {
                    @PrisecListener("a")
                    void on(List<@Valid Reading> readings) {}
                }));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("skippedValidations")
    void aValidationThatWouldBeSkippedStopsTheStart(String error, Object bean) {
        assertRefused(
                hub.withConfiguration(AutoConfigurations.of(ValidationAutoConfiguration.class))
                        .withBean("app", Object.class, () -> bean),
                "@PrisecListener app.on: " + error);
    }

    @Test
    void aListenerWithoutAClientStopsTheStartUnlessPrisecIsSwitchedOff() {
        ApplicationContextRunner unset = ExampleHome.bareApplication().withBean("app", Recorder.class);

        assertRefused(unset, "@PrisecListener app.onText: there is no client; set prisec.url");
        unset.withPropertyValues("prisec.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(PrisecClient.class));
        ExampleHome.bareApplication().run(context -> assertThat(context).doesNotHaveBean(PrisecClient.class));
    }

    @Test
    void backsOffForTheApplicationsCredentialsTemplateAndHealthIndicator() {
        hub.withPropertyValues("prisec.credentials=absent.json")
                .withBean(Credentials.class, () -> Credentials.parse(credentials))
                .withBean("own", PrisecTemplate.class)
                .withBean(StringMessageConverter.class)
                .withBean(
                        "prisecHealthIndicator",
                        HealthIndicator.class,
                        () -> () -> Health.unknown().build())
                .run(context -> {
                    assertThat(context).hasSingleBean(PrisecClient.class).hasSingleBean(PrisecTemplate.class);
                    assertThat(ExampleHome.healthOf(context).getStatus()).isEqualTo(Status.UNKNOWN);
                });
        hub.withPropertyValues("management.health.prisec.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(HealthIndicator.class));
    }

    @Test
    void saysWhichDependencyCoapNeeds() {
        assertRefused(
                hub.withClassLoader(new FilteredClassLoader(PrisecCoap.class))
                        .withPropertyValues("prisec.url=coap://" + nobodysAddress),
                "prisec.url: CoAP needs the dependency org.ubipri.prisec:prisec-coap");
    }

    @Test
    void theMetadataDescribesEveryPropertyAndTheGuideListsIt() throws IOException {
        String guide = Files.readString(Path.of("../docs/guides/spring-boot.md"));
        Fields metadata =
                Fields.parse(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")));

        assertThat(metadata.objects("properties", property -> property))
                .anyMatch(property -> property.text("name").equals("prisec.mqtt.will.topic"))
                .allSatisfy(property -> {
                    assertThat(property.text("description")).endsWith(".");
                    assertThat(guide).contains("`" + property.text("name"));
                });
    }

    private static void assertRefused(ApplicationContextRunner application, String error) {
        application.run(context -> assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith(error)
                .hasMessageNotContaining(SECRET));
    }
}
