package org.ubipri.prisec.bench.network;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.SystemConfig;
import org.eclipse.californium.elements.config.UdpConfig;
import org.ubipri.prisec.bench.Deployment;

/** A bare Californium server in a process of its own, which answers a POST to {@code /echo} with its body. */
record EchoServer(Process process, InetSocketAddress address) implements AutoCloseable {
    static EchoServer start() throws IOException {
        int port = Deployment.freeUdpPort();
        String java = Deployment.jdkProgram("java");
        String classPath = System.getProperty("java.class.path");
        Process process = new ProcessBuilder(java, "-cp", classPath, EchoServer.class.getName(), Integer.toString(port))
                .redirectError(Redirect.DISCARD)
                .start();
        if (process.getInputStream().read() < 0) {
            throw new IllegalStateException("the echo server did not start");
        }
        return new EchoServer(process, loopback(port));
    }

    @Override
    public void close() {
        process.destroy();
    }

    /** Serves the given port until its standard input closes. */
    public static void main(String[] arguments) throws IOException {
        // The default deduplicator keeps every exchange for minutes, and the server would do little but collect
        // garbage.
        Configuration config = new Configuration(
                        SystemConfig.DEFINITIONS, CoapConfig.DEFINITIONS, UdpConfig.DEFINITIONS)
                .set(CoapConfig.DEDUPLICATOR, CoapConfig.DEDUPLICATOR_PEERS_MARK_AND_SWEEP);
        CoapServer server = new CoapServer(config);
        server.addEndpoint(new CoapEndpoint.Builder()
                .setConfiguration(config)
                .setInetSocketAddress(loopback(Integer.parseInt(arguments[0])))
                .build());
        server.add(new CoapResource("echo") {
            @Override
            public void handlePOST(CoapExchange exchange) {
                exchange.respond(ResponseCode.CHANGED, exchange.getRequestPayload());
            }
        });
        server.start();
        System.out.println("ready");
        System.in.readAllBytes();
        System.exit(0);
    }

    private static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }
}
