package org.ubipri.prisec.examples;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.UdpConfig;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.DirectCoap;
import org.ubipri.prisec.coap.PrisecCoap;

/**
 * The phone calls the lock's own CoAP server; the gateway only hands out keys. Takes the gateway's coap:// URL and the
 * folder with the credentials of site.yaml's devices.
 */
public final class DirectRequest {
    private DirectRequest() {}

    public static void main(String[] args) throws IOException {
        CoapConfig.register();
        UdpConfig.register();
        Configuration.setStandard(Configuration.createStandardWithoutFile());

        CoapServer server = new CoapServer();
        CoapEndpoint endpoint = new CoapEndpoint.Builder()
                .setInetSocketAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .build();
        server.addEndpoint(endpoint);
        server.add(new CoapResource("lock").add(new CoapResource("state") {
            @Override
            public void handleGET(CoapExchange exchange) {
                exchange.respond(
                        "locked, as told to " + DirectCoap.callerOf(exchange).orElseThrow());
            }
        }));

        try (PrisecClient lock = PrisecCoap.connect(args[0], credentials(args[1], "lock"));
                PrisecClient phone = PrisecCoap.connect(args[0], credentials(args[1], "phone"))) {
            DirectCoap.join(lock, "lock/#").protect(server);
            server.start();

            CoapClient coap = new CoapClient(endpoint.getUri() + "/lock/state");
            Response response = DirectCoap.join(phone, "lock/#").call(coap, Request.newGet(), "lock");
            System.out.println(response.getCode() + " " + response.getPayloadString());
        } finally {
            server.destroy();
        }
    }

    private static Credentials credentials(String folder, String device) throws IOException {
        return Credentials.read(Files.readAllBytes(Path.of(folder, device + ".json")));
    }
}
