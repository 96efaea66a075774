package org.ubipri.prisec.gateway;

import java.io.Closeable;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** Tries the ports first, since each server would find a taken one only after seconds of loading. */
final class Ports {
    private Ports() {}

    private interface Binding {
        Closeable bind(InetSocketAddress address) throws IOException;
    }

    static void checkFree(Settings settings) {
        Binding tcp = address -> new ServerSocket(address.getPort(), 1, address.getAddress());
        check("HTTP", "--http-port", settings.http, tcp);
        if (settings.broker.isEmpty()) {
            check("MQTT", "--mqtt-port", settings.mqtt, tcp);
        }
        check("CoAP", "--coap-port", settings.coap, DatagramSocket::new);
    }

    private static void check(String protocol, String option, InetSocketAddress address, Binding binding) {
        try {
            binding.bind(address).close();
        } catch (IOException e) {
            throw new IllegalStateException(
                    "cannot serve %s on %s:%d (%s); stop what uses the port, or change %s or --bind"
                            .formatted(protocol, address.getHostString(), address.getPort(), e.getMessage(), option),
                    e);
        }
    }
}
