package org.ubipri.prisec.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Loopback ports of the test's own on which no broker and no gateway is. */
public final class WrongPorts implements AutoCloseable {
    private final InetAddress loopback = InetAddress.getByName("127.0.0.1");
    private final Socket unlistened = new Socket();
    private final ServerSocket mute = new ServerSocket(0, 50, loopback);
    private final ServerSocket other = new ServerSocket(0, 50, loopback);

    public WrongPorts() throws IOException {
        unlistened.bind(new InetSocketAddress(loopback, 0));
        Thread greeter = new Thread(() -> {
            while (!other.isClosed()) {
                try (Socket peer = other.accept()) {
                    peer.getOutputStream().write("SSH-2.0-other\r\n".getBytes(UTF_8));
                    peer.shutdownOutput();
                    peer.getInputStream().readAllBytes();
                } catch (IOException e) {
                    // The peer has gone, or the test is over.
                }
            }
        });
        greeter.setDaemon(true);
        greeter.start();
    }

    public int refusing() {
        return unlistened.getLocalPort();
    }

    public int silent() {
        return mute.getLocalPort();
    }

    /** In use by a program that speaks something else. */
    public int taken() {
        return other.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        unlistened.close();
        mute.close();
        other.close();
    }
}
