package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.concurrent.Future;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.ubipri.prisec.mqtt.internal.codec.Packet;
import org.ubipri.prisec.mqtt.internal.codec.PacketCodec.Encoded;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.websocket.WebSocketHandshake;
import org.ubipri.prisec.spi.text.Host;

/** The socket under one connection, for one reader and one writer. It knows how long each side has kept silent. */
final class BrokerSocket {
    /** A write of this size is part of a long transfer. */
    private static final int BULK_BYTES = 16_384;

    private static final int CHECKS_PER_INTERVAL = 8;

    private final Socket tcp;
    private final Socket outermost;
    final DataInputStream in;
    private final OutputStream out;
    private volatile boolean reading;
    private volatile long lastProgress;
    private volatile long lastWrite = System.nanoTime();

    /** Puts TLS and a WebSocket over a connected socket, as far as the address asks for them. */
    BrokerSocket(Socket tcp, BrokerAddress address, int timeoutMillis) throws IOException {
        tcp.setTcpNoDelay(true);
        tcp.setSoTimeout(timeoutMillis);
        Socket stream =
                address.tls() ? address.security().handshake(tcp, Host.bare(address.host()), address.port()) : tcp;
        String resource = address.resource();
        this.tcp = tcp;
        this.outermost = resource == null
                ? stream
                : WebSocketHandshake.open(stream, address.authority(), resource, timeoutMillis);
        this.in = new DataInputStream(new BufferedInputStream(new Watched(outermost.getInputStream()), BULK_BYTES));
        this.out = new BufferedOutputStream(outermost.getOutputStream(), BULK_BYTES);
    }

    /** Tries each of the host's addresses in turn. One that is silent takes only its share of the time. */
    static Socket connectTcp(BrokerAddress address, int timeoutMillis) throws IOException {
        InetAddress[] addresses = InetAddress.getAllByName(address.host());
        long start = System.nanoTime();
        IOException failure = new SocketTimeoutException();
        for (int i = 0; i < addresses.length; i++) {
            long left = timeoutMillis - (System.nanoTime() - start) / 1_000_000;
            Socket socket = new Socket();
            try {
                socket.connect(new InetSocketAddress(addresses[i], address.port()), (int)
                        Math.max(1, left / (addresses.length - i)));
                return socket;
            } catch (IOException e) {
                abort(socket);
                failure = e;
            }
        }
        throw failure;
    }

    /** Returns the body of the CONNACK. From then on reads have no timeout. */
    byte[] logIn(Encoded connect) throws IOException {
        try {
            write(connect);
            flush();
        } catch (IOException e) {
            // A peer that has hung up may first have said why, as TLS does about a client's certificate.
            in.readUnsignedByte();
            throw e;
        }
        int first = in.readUnsignedByte();
        byte[] body = first == Packet.CONNACK << 4 ? Packet.read(first, in).rest() : new byte[0];
        if (body.length < 2) {
            throw new ProtocolException("this is not MQTT");
        }
        outermost.setSoTimeout(0);
        return body;
    }

    void write(Encoded packet) throws IOException {
        out.write(packet.head());
        byte[] payload = packet.payload();
        for (int sent = 0; sent < payload.length; sent += BULK_BYTES) {
            out.write(payload, sent, Math.min(BULK_BYTES, payload.length - sent));
            if (sent > 0) {
                lastProgress = System.nanoTime();
            }
        }
    }

    void flush() throws IOException {
        out.flush();
        lastWrite = System.nanoTime();
    }

    /** Zero while the application is too busy to read, and while a long upload keeps moving. */
    private long silenceNanos() {
        return reading ? System.nanoTime() - lastProgress : 0;
    }

    /** Pings the broker while it is quiet, until the result is cancelled. */
    Future<?> keepAlive(int intervalSeconds, Runnable ping, Runnable giveUp) {
        long period = SECONDS.toNanos(intervalSeconds) / CHECKS_PER_INTERVAL;
        return Threads.TIMER.scheduleWithFixedDelay(new KeepAlive(period, ping, giveUp), period, period, NANOSECONDS);
    }

    void abort() {
        abort(tcp);
    }

    /** Closes beneath TLS, whose own close_notify would wait for a writer that is stuck. */
    static void abort(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            Logger.getLogger(BrokerSocket.class.getName()).log(Level.FINE, "a socket did not close", e);
        }
    }

    private final class Watched extends FilterInputStream {
        Watched(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            lastProgress = System.nanoTime();
            reading = true;
            try {
                return super.read(target, offset, length);
            } finally {
                reading = false;
            }
        }
    }

    /** Pings a quiet broker, and gives up on a dead one. */
    private final class KeepAlive implements Runnable {
        private final long period;
        private final Runnable ping;
        private final Runnable giveUp;
        private long lastPing = System.nanoTime();

        KeepAlive(long period, Runnable ping, Runnable giveUp) {
            this.period = period;
            this.ping = ping;
            this.giveUp = giveUp;
        }

        @Override
        public void run() {
            long due = period * (CHECKS_PER_INTERVAL - 1);
            long now = System.nanoTime();
            if (silenceNanos() > period * CHECKS_PER_INTERVAL * 3 / 2) {
                giveUp.run();
            } else if (now - lastPing >= due && Math.max(now - lastWrite, silenceNanos()) >= due) {
                lastPing = now;
                ping.run();
            }
        }
    }
}
