package org.ubipri.prisec.gateway;

import io.micrometer.core.instrument.MeterRegistry;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.MqttLink;
import org.ubipri.prisec.gateway.broker.client.BrokerClient;
import org.ubipri.prisec.gateway.broker.embedded.EmbeddedBroker;
import org.ubipri.prisec.gateway.coap.CoapGateway;
import org.ubipri.prisec.gateway.coap.RequestHandlers;
import org.ubipri.prisec.gateway.coap.RetainedPublisher;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.oscore.OscoreVerifier;
import org.ubipri.prisec.gateway.peers.Hosts;
import org.ubipri.prisec.gateway.reports.ReportService;
import org.ubipri.prisec.gateway.status.Connections;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.engine.Engines;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.mqtt.spi.tls.Tls;

/** What devices talk to: the broker, the link over it, and the CoAP server. */
record Transports(
        Broker broker,
        String mqttUrl,
        CoapGateway coap,
        String coapUrl,
        ReportService reports,
        RetainedPublisher retained) {
    /** Each part is given to {@code owner} as it opens, so that it is closed even if a later one fails. */
    static Transports start(
            Settings settings,
            DataDirectory data,
            KeyService service,
            MeterRegistry meters,
            Consumer<AutoCloseable> owner) {
        Broker broker;
        String mqttUrl;
        if (settings.broker.isPresent()) {
            broker = BrokerClient.connect(
                    settings.broker.get(),
                    settings.brokerLogin.orElse(null),
                    settings.database.filter(Engines::isShared).isPresent());
            mqttUrl = settings.broker.get().address().toString();
        } else {
            SSLContext tls = settings.identity
                    .map(identity -> Tls.PLATFORM.withIdentity(identity).context())
                    .orElse(null);
            EmbeddedBroker embedded = EmbeddedBroker.startWithoutDevices(
                    data.directory("broker"), settings.mqtt, tls, service, settings.quotas, meters);
            embedded.expireSessionsAfter(settings.sessionAbsence);
            broker = embedded;
            mqttUrl = url(tls == null ? "mqtt" : "mqtts", settings.mqtt, embedded.port());
        }
        owner.accept(broker);
        ReportService reports = new ReportService(service, broker);
        owner.accept(reports);
        owner.accept(new MqttLink(broker, service, reports::offerFromMqtt));
        RetainedPublisher retained = new RetainedPublisher(service, broker);
        CoapGateway coap = CoapGateway.start(
                settings.coap,
                service,
                new RequestHandlers(reports, new OscoreVerifier(service), retained),
                broker,
                data.directory("coap-queues"),
                meters,
                CoapLimits.standard());
        owner.accept(coap);
        if (broker instanceof EmbeddedBroker embedded) {
            embedded.admitDevices();
        }
        reports.start();
        return new Transports(broker, mqttUrl, coap, url("coap", settings.coap, coap.port()), reports, retained);
    }

    Connections connections() {
        return new Connections(broker.connectedDevices(), coap.observingDevices());
    }

    static String url(String scheme, InetSocketAddress bind, int port) {
        return scheme + "://" + Hosts.connectableHost(bind) + ":" + port;
    }
}
