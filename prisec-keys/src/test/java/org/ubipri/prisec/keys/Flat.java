package org.ubipri.prisec.keys;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.core.server.resources.Resource;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.SystemConfig;
import org.eclipse.californium.elements.config.UdpConfig;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.DirectCoap;
import org.ubipri.prisec.coap.PrisecCoap;

/** An embedded key service on a loopback UDP port, with real clients and servers around it. */
final class Flat implements AutoCloseable {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    final AtomicLong clock = new AtomicLong(1_000_000);
    final EmbeddedKeyService keys = EmbeddedKeyService.start(clock::get);
    final InetSocketAddress address = keys.serveCoap(ANY_PORT);

    private final Map<String, Credentials> credentials = new HashMap<>();
    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final Configuration config =
            new Configuration(SystemConfig.DEFINITIONS, CoapConfig.DEFINITIONS, UdpConfig.DEFINITIONS);

    Flat() {
        keys.putEnvironment("flat", EnvironmentType.PRIVATE);
    }

    void openChannel(String kind) {
        keys.putChannel("lamp", """
                {"environment": "flat", "topic": "lamp/#", "kind": "%s", "write": "GUEST", "read": "GUEST"}""".formatted(kind));
    }

    /** The device is enrolled at its first connection, with an owner of its own name who is in the flat. */
    PrisecClient connect(String device) {
        PrisecClient client =
                PrisecCoap.connect("coap://127.0.0.1:" + address.getPort(), credentials.computeIfAbsent(device, id -> {
                    keys.putDevice(id, "{\"profile\": \"esp32\", \"owner\": \"" + id + "\"}");
                    keys.putUserLevel("flat", id, AccessLevel.BASIC);
                    return Credentials.parse(keys.issueCredentials(id));
                }));
        closers.push(client::close);
        return client;
    }

    DirectCoap join(String device) {
        return DirectCoap.join(connect(device), "lamp/#");
    }

    /** Starts a server, protected as {@code device} unless that is null. */
    CoapEndpoint serve(String device, Resource... resources) {
        CoapServer server = new CoapServer(config).add(resources);
        CoapEndpoint endpoint = endpoint();
        server.addEndpoint(endpoint);
        if (device != null) {
            join(device).protect(server, "/.well-known/core");
        }
        server.start();
        closers.push(server::destroy);
        return endpoint;
    }

    CoapClient clientOf(CoapEndpoint server, String path) {
        CoapEndpoint endpoint = endpoint();
        closers.push(endpoint::destroy);
        return new CoapClient(server.getUri() + "/" + path)
                .setEndpoint(endpoint)
                .setTimeout(30_000L);
    }

    static ThrowableAssertAlternative<PrisecException> assertFails(Reason reason, ThrowingCallable call) {
        return assertThatExceptionOfType(PrisecException.class)
                .isThrownBy(call)
                .matches(e -> e.reason() == reason, reason.name());
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
        keys.close();
    }

    private CoapEndpoint endpoint() {
        return new CoapEndpoint.Builder()
                .setConfiguration(config)
                .setInetSocketAddress(ANY_PORT)
                .build();
    }
}
