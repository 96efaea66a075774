package org.ubipri.prisec.gateway.storage.engine;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import javax.net.SocketFactory;

/** Sockets that try each address of a name, where the driver tries the first. Public, since the driver makes it. */
public final class PostgresSockets extends SocketFactory {
    private static final int TRIAL_MILLIS = 2000;

    @Override
    public Socket createSocket() {
        return new Socket() {
            @Override
            public void connect(SocketAddress server, int timeout) throws IOException {
                super.connect(answering((InetSocketAddress) server), timeout);
            }
        };
    }

    /** A socket is of no use once it has failed to connect, so all but the last address are tried on another. */
    private static InetSocketAddress answering(InetSocketAddress server) throws IOException {
        if (server.isUnresolved()) {
            return server;
        }
        InetAddress[] addresses = InetAddress.getAllByName(server.getHostString());
        for (int i = 0; i < addresses.length - 1; i++) {
            InetSocketAddress candidate = new InetSocketAddress(addresses[i], server.getPort());
            if (answers(candidate)) {
                return candidate;
            }
        }
        return new InetSocketAddress(addresses[addresses.length - 1], server.getPort());
    }

    private static boolean answers(InetSocketAddress candidate) {
        try (Socket trial = new Socket()) {
            trial.connect(candidate, TRIAL_MILLIS);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw unused();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress from, int fromPort) {
        throw unused();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw unused();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort) {
        throw unused();
    }

    private static UnsupportedOperationException unused() {
        return new UnsupportedOperationException("the driver connects its sockets itself");
    }
}
