package org.ubipri.prisec.gateway;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.env.ConfigurableEnvironment;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.client.BrokerClient;
import org.ubipri.prisec.gateway.channels.UnprovenChannels;
import org.ubipri.prisec.gateway.coap.RetainedPublisher;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.gateway.reports.ReportService;
import org.ubipri.prisec.gateway.status.Connections;
import org.ubipri.prisec.gateway.status.Sightings;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeySource;
import org.ubipri.prisec.gateway.telemetry.HealthChecks;
import org.ubipri.prisec.gateway.telemetry.KeyMeters;
import org.ubipri.prisec.gateway.tokens.FirstToken;
import org.ubipri.prisec.gateway.util.Futures;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.link.Clocks;
import org.ubipri.prisec.spi.ModuleApi;

/** A running gateway: the store, the key service, MQTT, CoAP and REST. Several can run in one process. */
@ModuleApi
public final class Gateway implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

    /** The last to be opened is on top, and is the first to be closed. */
    private final Deque<AutoCloseable> parts;

    private final FirstToken firstToken;
    private final Transports transports;
    private final String httpUrl;

    private Gateway(Settings settings, ConfigurableEnvironment properties, Deque<AutoCloseable> parts) {
        this.parts = parts;
        settings.broker.ifPresent(address -> BrokerClient.tryOut(address, settings.brokerLogin.orElse(null)));
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        parts.push(meters::close);
        DataDirectory data = own(DataDirectory.claim(settings.data));
        Ports.checkFree(settings);
        data.closeToOthers();
        settings.masterKey.flatMap(MasterKeySource::file).ifPresent(PrivateFiles::closeToOthers);
        Database database =
                own(Database.open(data, settings.database.orElse(null), settings.masterKey.orElse(null), meters));
        firstToken = settings.adminToken.orElseGet(() -> FirstToken.keptIn(data));

        KeyService service = new KeyService(database, settings.keyLimits, Clocks.system());
        own(database.followReplicas(service, settings.broker.isEmpty()));
        KeyMeters keyMeters = new KeyMeters(meters);
        service.watch(keyMeters);

        Sightings sightings = own(new Sightings(database, settings.silence));
        service.watch(sightings);
        // The broker and Spring each take seconds to load, so they do it side by side.
        CompletableFuture<Transports> starting = CompletableFuture.supplyAsync(
                () -> Transports.start(settings, data, service, meters, parts::push),
                task -> new Thread(task, "prisec-start").start());
        HealthChecks health = new HealthChecks(
                database::isUp,
                () -> starting.join().broker().isUp(),
                () -> starting.join().coap().isUp());
        ReportService.Source reports = () -> starting.join().reports();
        RetainedPublisher.Source retained = () -> starting.join().retained();
        Broker.Source broker = () -> starting.join().broker();
        Connections.Source connections = () -> starting.join().connections();
        List<Object> shared = List.of(
                connections,
                sightings,
                broker,
                reports,
                retained,
                database,
                service,
                meters,
                keyMeters,
                health,
                firstToken,
                settings.webLimits,
                settings.auditLimits);
        RestServer rest;
        try {
            // It listens last, so that no change of access is taken before its hints can be sent.
            rest = own(RestServer.launch(settings, properties, shared, () -> Futures.outcomeOf(starting)));
        } finally {
            transports = Futures.outcomeOf(starting);
        }
        httpUrl = Transports.url(rest.scheme(), settings.http, rest.port());
        UnprovenChannels.warnOf(service.administer("gateway", Site::channels));
        if (settings.exposesPlainBroker) {
            LOG.warn("The embedded broker has no TLS, so the network sees devices' MQTT passwords; give the certificate"
                    + " with --tls-cert and --tls-key, or add --allow-no-tls");
        }
    }

    /**
     * Starts with these Spring properties alone, such as {@code prisec.data}, and returns once every transport works.
     * If it cannot, nothing is left open and the exception's message is one line that says how to fix it.
     */
    public static Gateway start(Map<String, String> properties) {
        return start(SettingSources.of(properties));
    }

    /**
     * As {@link #start(Map)}, over system properties, the process's variables and Spring Boot's configuration files.
     *
     * @param options the properties that the command's options set
     * @param set those given with {@code --set}
     */
    public static Gateway startWithProcessSettings(Map<String, String> options, Map<String, String> set) {
        SettingSources sources = SettingSources.ofProcess(options, set);
        Logs.follow(sources.environment);
        return start(sources);
    }

    private static Gateway start(SettingSources sources) {
        Logs.captureJavaLogging();
        Logs.keepTrafficOut();
        Logs.ignoreLeakWarnings();
        Logs.throttlePeers();
        Deque<AutoCloseable> parts = new ConcurrentLinkedDeque<>();
        Origins origins = new Origins();
        try {
            return new Gateway(new Settings(sources, origins), sources.environment, parts);
        } catch (RuntimeException e) {
            closeAll(parts);
            throw origins.named(e);
        }
    }

    public String httpUrl() {
        return httpUrl;
    }

    /** That of the embedded broker, or of the outside one. */
    public String mqttUrl() {
        return transports.mqttUrl();
    }

    public String coapUrl() {
        return transports.coapUrl();
    }

    /** For seeing what the broker sees. */
    public Broker broker() {
        return transports.broker();
    }

    public String adminToken() {
        return firstToken.secret();
    }

    /** The file or variable that holds the first token. */
    public String adminTokenOrigin() {
        return firstToken.origin();
    }

    /** Lets the requests in hand finish. */
    @Override
    public synchronized void close() {
        closeAll(parts);
    }

    private <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    private static void closeAll(Deque<AutoCloseable> parts) {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.warn("A part of the gateway did not stop cleanly", e);
            }
        }
    }
}
