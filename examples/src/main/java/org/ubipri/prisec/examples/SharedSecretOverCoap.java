package org.ubipri.prisec.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.UdpConfig;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.shared.Opener;
import org.ubipri.prisec.shared.Sealer;
import org.ubipri.prisec.shared.SharedSecret;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/** Two apps with a shared secret and their own Californium server and client. The path serves as the topic. */
public final class SharedSecretOverCoap {
    private SharedSecretOverCoap() {}

    public static void main(String[] args) throws Exception {
        CoapConfig.register();
        UdpConfig.register();
        Configuration.setStandard(Configuration.createStandardWithoutFile());
        SharedSecret secret = SharedSecret.generate();

        Opener opener = secret.opener(new Strength(256, 128));
        CoapServer display = new CoapServer();
        CoapEndpoint endpoint = new CoapEndpoint.Builder()
                .setInetSocketAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .build();
        display.addEndpoint(endpoint);
        display.add(new CoapResource("door") {
            @Override
            public void handlePOST(CoapExchange exchange) {
                try {
                    System.out.println(
                            "the door is " + new String(opener.open("door", exchange.getRequestPayload()), UTF_8));
                    exchange.respond(ResponseCode.CHANGED);
                } catch (PrisecException e) {
                    exchange.respond(ResponseCode.UNAUTHORIZED);
                }
            }
        });
        display.start();

        Sealer sealer = secret.sealer(Suite.CHACHA20_POLY1305);
        byte[] envelope = sealer.seal("door", "open".getBytes(UTF_8));
        CoapClient door = new CoapClient(endpoint.getUri() + "/door");
        for (String attempt : new String[] {"sent", "replayed"}) {
            System.out.println(attempt + ": "
                    + door.post(envelope, MediaTypeRegistry.APPLICATION_OCTET_STREAM)
                            .getCode());
        }
        display.destroy();
    }
}
