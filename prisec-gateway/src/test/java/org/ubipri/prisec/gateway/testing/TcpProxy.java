package org.ubipri.prisec.gateway.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** A way to a loopback port whose connections the test can cut or stall. */
public final class TcpProxy implements AutoCloseable {
    private final InetAddress loopback = InetAddress.getByName("127.0.0.1");
    private final ServerSocket entrance = new ServerSocket(0, 50, loopback);
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** While set, no new connection gets through. */
    public volatile boolean broken;

    /** While set, an MQTT 5 login is answered as a broker does that knows only 3.1.1. */
    public volatile boolean refusesMqtt5;

    private final AtomicLong fromBroker = new AtomicLong();
    private volatile CompletableFuture<Void> flowing = CompletableFuture.completedFuture(null);

    public TcpProxy(int port) throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket near = entrance.accept();
                threads.submit(() -> join(near, port));
            }
        });
    }

    private Void join(Socket near, int port) throws IOException {
        try {
            // A short CONNECT has its version in its ninth byte.
            byte[] start = near.getInputStream().readNBytes(refusesMqtt5 ? 9 : 0);
            if (refusesMqtt5 && start[8] == 5) {
                near.getInputStream().readNBytes(start[1] - 7);
                near.getOutputStream().write(new byte[] {0x20, 2, 0, 1});
                near.close();
            } else if (broken) {
                near.close();
            } else {
                Socket far = new Socket(loopback, port);
                far.getOutputStream().write(start);
                pump(near, far, new AtomicLong());
                pump(far, near, fromBroker);
            }
        } catch (IOException e) {
            near.close();
        }
        return null;
    }

    private void pump(Socket from, Socket to, AtomicLong count) throws IOException {
        to.setTcpNoDelay(true);
        sockets.add(from);
        threads.submit(() -> {
            byte[] buffer = new byte[8192];
            try (to) {
                for (int read = from.getInputStream().read(buffer);
                        read >= 0;
                        read = from.getInputStream().read(buffer)) {
                    flowing.join();
                    count.addAndGet(read);
                    to.getOutputStream().write(buffer, 0, read);
                }
                return null;
            }
        });
    }

    /** Nothing passes until {@link #resume}. */
    public void stall() {
        flowing = new CompletableFuture<>();
    }

    public void resume() {
        flowing.complete(null);
    }

    public long bytesFromBroker() {
        return fromBroker.get();
    }

    public int port() {
        return entrance.getLocalPort();
    }

    public String url() {
        return "mqtt://127.0.0.1:" + entrance.getLocalPort();
    }

    /** Ends the present connections. Later ones get through. */
    public void cut() throws IOException {
        for (Socket socket : sockets.toArray(Socket[]::new)) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        entrance.close();
        cut();
        threads.shutdown();
    }
}
